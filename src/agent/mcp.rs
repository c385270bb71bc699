//! The tools as an MCP server on stdio.

use std::{
    process,
    sync::{Arc, Mutex, PoisonError},
    time::{Duration, Instant},
};

use anyhow::Result;
use rmcp::{
    ErrorData, RoleServer, ServerHandler, ServiceExt,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
        JsonObject, ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
        Tool, ToolAnnotations,
    },
    service::{RequestContext, ServerInitializeError},
};

use super::tools::{self, Call, Run};
use crate::{
    base::{
        caller::{Agent, Caller},
        time,
    },
    delta::Delta,
    host::upkeep,
    present,
    review::Workspace,
    search::Engine,
};

/// MCP does not say where an agent's run ends, so a pause this long starts a new review session.
const RUN_GAP: Duration = Duration::from_secs(10 * 60);

struct Server {
    session: Arc<Mutex<Session>>,
    has_delta: bool,
}

/// What lasts from one call to the next.
struct Session {
    workspace: Workspace,
    engine: Engine,
    run: Run,
    last_call: Option<Instant>,
}

pub fn serve(mut workspace: Workspace) -> Result<()> {
    let has_delta = Delta::find_within(&workspace.config, Duration::from_secs(2)).is_ok();
    if workspace.here.session.is_none() {
        workspace.here.session = Some(format!("mcp-{}-{}", time::now().as_second(), process::id()));
    }
    let session = Session {
        workspace,
        engine: Engine::default(),
        run: Run::default(),
        last_call: None,
    };
    let server = Server {
        session: Arc::new(Mutex::new(session)),
        has_delta,
    };
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()?;
    runtime.block_on(async {
        match server.serve(rmcp::transport::stdio()).await {
            Ok(running) => {
                running.waiting().await?;
                Ok(())
            }
            // A client may leave before it greets.
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(error.into()),
        }
    })
}

impl Session {
    fn call(&mut self, client: &str, tool: &tools::Tool, arguments: JsonObject) -> Result<String> {
        if self.last_call.is_none_or(|last| last.elapsed() > RUN_GAP) {
            self.run = Run {
                id: format!("mcp {} {}", process::id(), time::now()),
                prompt: format!("proposed by {client} over MCP"),
            };
        }
        self.last_call = Some(Instant::now());
        // A tool call is the agent's, whoever started this process.
        let here = &self.workspace.here;
        let agent = Agent::named(client, here.session.clone(), here.model.clone());
        self.workspace.caller = Caller::Agent(agent);
        let mut call = Call {
            workspace: &self.workspace,
            engine: &mut self.engine,
            run: &self.run,
        };
        let reply = tool.call(&mut call, arguments);
        upkeep::start(&self.workspace.store);
        reply
    }
}

fn describe(tool: &tools::Tool) -> Tool {
    let schema = (tool.schema)().as_object().cloned().unwrap_or_default();
    let annotations = ToolAnnotations::new()
        .read_only(tool.read_only)
        .destructive(false);
    Tool::new(tool.name, tool.description, schema).annotate(annotations)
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
        let tools = tools::offered(self.has_delta).map(describe).collect();
        Ok(ListToolsResult::with_all_items(tools))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = tools::offered(self.has_delta).find(|tool| tool.name == request.name)
        else {
            let message = format!("there is no tool `{}`", request.name);
            return Err(ErrorData::invalid_params(message, None));
        };
        let client = match context.peer.peer_info() {
            Some(peer) => peer.client_info.name.clone(),
            None => "an agent".to_owned(),
        };
        let session = Arc::clone(&self.session);
        let task = tokio::task::spawn_blocking(move || {
            let mut session = session.lock().unwrap_or_else(PoisonError::into_inner);
            session.call(&client, tool, request.arguments.unwrap_or_default())
        });
        let result = match task.await {
            Ok(Ok(reply)) => CallToolResult::success(vec![ContentBlock::text(reply)]),
            Ok(Err(error)) => {
                CallToolResult::error(vec![ContentBlock::text(present::explain(&error))])
            }
            Err(panic) => return Err(ErrorData::internal_error(panic.to_string(), None)),
        };
        Ok(result.into())
    }
}
