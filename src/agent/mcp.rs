//! The tools as an MCP server on stdio.

use std::{
    sync::{Arc, Mutex, PoisonError},
    time::{Duration, Instant},
};

use anyhow::Result;
use rmcp::{
    ErrorData, RoleServer, ServerHandler, ServiceExt,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
        ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
        ToolAnnotations,
    },
    service::{RequestContext, ServerInitializeError},
};

use super::tools::{self, Toolbox};
use crate::{base::time, delta::Delta, present, review::Workspace};

/// MCP does not say where an agent's run ends, so a pause this long starts a new review session.
const RUN_GAP: Duration = Duration::from_secs(10 * 60);

struct Server {
    /// With the time of the last call.
    toolbox: Arc<Mutex<(Toolbox, Option<Instant>)>>,
    has_delta: bool,
}

pub fn serve(mut workspace: Workspace) -> Result<()> {
    let has_delta = Delta::find_within(&workspace.config, Duration::from_secs(2)).is_ok();
    workspace
        .here
        .session
        .get_or_insert_with(|| format!("mcp-{}-{}", time::now().as_second(), std::process::id()));
    let server = Server {
        toolbox: Arc::new(Mutex::new((Toolbox::new(workspace, "an MCP client"), None))),
        has_delta,
    };
    tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()?
        .block_on(async {
            match server.serve(rmcp::transport::stdio()).await {
                // A client may leave before it greets.
                Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
                running => Ok(running?.waiting().await.map(drop)?),
            }
        })
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(
                env!("CARGO_PKG_NAME"),
                env!("CARGO_PKG_VERSION"),
            ))
            .with_instructions(tools::INTRODUCTION)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let describe = |tool: &tools::Tool| {
            let schema = (tool.schema)().as_object().cloned().unwrap_or_default();
            Tool::new(tool.name, tool.description, schema).annotate(
                ToolAnnotations::new()
                    .read_only(tool.read_only)
                    .destructive(false),
            )
        };
        Ok(ListToolsResult::with_all_items(
            tools::offered(self.has_delta).map(describe).collect(),
        ))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if !tools::offered(self.has_delta).any(|tool| tool.name == request.name) {
            return Err(ErrorData::invalid_params(
                format!("there is no tool `{}`", request.name),
                None,
            ));
        }
        let client = context.peer.peer_info().map_or_else(
            || "an agent".to_owned(),
            |peer| peer.client_info.name.clone(),
        );
        let shared = Arc::clone(&self.toolbox);
        let call = move || {
            let (toolbox, last_call) = &mut *shared.lock().unwrap_or_else(PoisonError::into_inner);
            if last_call
                .replace(Instant::now())
                .is_none_or(|last| last.elapsed() > RUN_GAP)
            {
                toolbox.run = format!("mcp {} {}", std::process::id(), time::now());
                toolbox.prompt = format!("proposed by {client} over MCP");
            }
            toolbox.call(&request.name, request.arguments.unwrap_or_default().into())
        };
        let result = match tokio::task::spawn_blocking(call)
            .await
            .map_err(|error| ErrorData::internal_error(error.to_string(), None))?
        {
            Ok(reply) => CallToolResult::success(vec![ContentBlock::text(reply)]),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(present::explain(&error))]),
        };
        Ok(result.into())
    }
}
