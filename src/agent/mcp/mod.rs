//! The tools as an MCP server on stdio.

mod client;
mod environment;
mod stdio;
mod waiting;

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use rmcp::{
    ErrorData, RoleServer, ServerHandler, ServiceExt,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
        JsonObject, ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
        Tool, ToolAnnotations,
    },
    service::{NotificationContext, RequestContext, ServerInitializeError},
};

pub use self::environment::restore_store_location;
use self::waiting::Wait;
use super::{
    news::NewsReader,
    tools::{self, Call, Reply, Run},
};
use crate::{
    base::{
        caller::{self, Agent, Caller, IDLE_VARIABLE},
        config::Config,
        id::Id,
        origin::{self, Origin},
        process::Cancel,
        time,
    },
    delta::Delta,
    host::upkeep,
    present,
    review::{News, Workspace},
    search::Engine,
    store::Store,
};

/// MCP does not say where an agent's run ends, so a pause this long starts a new review session.
const RUN_GAP: Duration = Duration::from_secs(10 * 60);

struct Server {
    state: Arc<Mutex<State>>,
    /// It is empty inside one of our own model calls.
    tools: Vec<&'static tools::Tool>,
    /// The folder of the store.
    data: PathBuf,
    /// The folder that the person named for the drafts.
    project: Option<PathBuf>,
    /// Where this process was started, with the session of a client that names none.
    own_origin: Origin,
    /// The client's folder, once it has been asked.
    client_folder: tokio::sync::Mutex<Option<PathBuf>>,
    client_left: Cancel,
    wait_limit: Option<Duration>,
}

/// What lasts from one call to the next.
struct State {
    workspace: Workspace,
    engine: Engine,
    news_reader: NewsReader,
    /// By the agent's session.
    runs: HashMap<Option<String>, OpenRun>,
}

struct OpenRun {
    run: Run,
    last_call: Instant,
}

pub fn serve(workspace: Workspace, project: Option<PathBuf>) -> Result<()> {
    if let Some(project) = &project {
        ensure!(project.is_dir(), "{} is not a folder", project.display());
    }
    let mut own_origin = workspace.here.clone();
    // A client that an agent started from its shell has inherited that agent's session, and must not take its news.
    let mut _attending = None;
    if own_origin.session.is_none() || !caller::is_in_job() {
        let session = Store::name_passing_session();
        // A store that cannot be written can still be searched.
        _attending = workspace.store.attend_as_session(&session).ok();
        own_origin.model = None;
        own_origin.session = Some(session);
    }
    let client_left = Cancel::default();
    let server = Server {
        client_left: client_left.clone(),
        wait_limit: workspace.config.mcp.wait_limit(),
        tools: tools_to_offer(&workspace.config),
        data: workspace.config.data.clone(),
        project,
        own_origin,
        client_folder: tokio::sync::Mutex::default(),
        state: Arc::new(Mutex::new(State {
            news_reader: NewsReader::new(workspace.config.clone()),
            workspace,
            engine: Engine::default(),
            runs: HashMap::new(),
        })),
    };
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()?;
    runtime.block_on(async {
        match server.serve(stdio::Stdio::start(client_left)).await {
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

fn tools_to_offer(config: &Config) -> Vec<&'static tools::Tool> {
    if origin::variable(IDLE_VARIABLE).is_some() {
        return Vec::new();
    }
    let has_delta = Delta::find_within(config, Duration::from_secs(2)).is_ok();
    tools::offered(has_delta).collect()
}

impl State {
    fn call(
        &mut self,
        agent: &Agent,
        folder: &Path,
        tool: &tools::Tool,
        arguments: JsonObject,
    ) -> Result<Reply> {
        // A tool call is the agent's, whoever started this process.
        self.workspace.caller = Caller::Agent(agent.clone());
        self.workspace.here = Origin::of_call(folder, &self.workspace.caller);
        self.runs
            .retain(|_, open| open.last_call.elapsed() <= RUN_GAP);
        let open = self
            .runs
            .entry(agent.session.clone())
            .or_insert_with(|| OpenRun::start(agent));
        open.last_call = Instant::now();
        let mut call = Call {
            workspace: &self.workspace,
            engine: &mut self.engine,
            run: &open.run,
        };
        let reply = tool.call(&mut call, arguments);
        upkeep::start(&self.workspace.store);
        reply
    }

    /// News that cannot be read now stays untold, and must not cost the agent its tool's result.
    fn take_news(&mut self, agent: Agent) -> News {
        match self.news_reader.workspace_of(agent) {
            Ok(Some(workspace)) => workspace.take_news().unwrap_or_default(),
            _ => News::default(),
        }
    }
}

impl OpenRun {
    fn start(agent: &Agent) -> Self {
        let session = agent.session.as_deref().unwrap_or_default();
        Self {
            run: Run {
                id: format!("mcp {session} {}", time::now()),
                prompt: format!("proposed by {} over MCP", agent.name),
            },
            last_call: Instant::now(),
        }
    }
}

impl Server {
    /// Calls take turns at the state, each on a thread where it may block.
    async fn with_state<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut State) -> T + Send + 'static,
    ) -> Result<T, ErrorData> {
        let state = Arc::clone(&self.state);
        let task = tokio::task::spawn_blocking(move || {
            work(&mut state.lock().unwrap_or_else(PoisonError::into_inner))
        });
        task.await
            .map_err(|panic| ErrorData::internal_error(panic.to_string(), None))
    }

    async fn folder(&self, context: &RequestContext<RoleServer>) -> PathBuf {
        if let Some(project) = &self.project {
            return project.clone();
        }
        let mut known = self.client_folder.lock().await;
        if let Some(folder) = &*known {
            return folder.clone();
        }
        let folder = client::folder_of(context, Path::new(&self.own_origin.folder)).await;
        known.insert(folder).clone()
    }
}

/// The news follows in the same result and says more, so its drafts are left to it.
fn verdicts_besides(news: &News, mut verdicts: Vec<(Id, String)>) -> String {
    verdicts.retain(|(id, _)| !news.reports.iter().any(|report| report.draft.id == *id));
    if verdicts.is_empty() {
        return "The verdicts follow.".to_owned();
    }
    verdicts.into_iter().map(|(_, words)| words).collect()
}

fn describe(tool: &tools::Tool) -> Tool {
    let schema = (tool.schema)().as_object().cloned().unwrap_or_default();
    // Codex runs a tool that writes without asking only if it is neither destructive nor open to the world.
    let annotations = ToolAnnotations::new()
        .read_only(tool.read_only)
        .destructive(false)
        .open_world(tool.needs_delta);
    Tool::new(tool.name, tool.description, schema).annotate(annotations)
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let info = ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(
                env!("CARGO_PKG_NAME"),
                env!("CARGO_PKG_VERSION"),
            ));
        if self.tools.is_empty() {
            return info;
        }
        info.with_instructions(tools::INTRODUCTION)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = self.tools.iter().copied().map(describe).collect();
        Ok(ListToolsResult::with_all_items(tools))
    }

    async fn on_roots_list_changed(&self, _: NotificationContext<RoleServer>) {
        *self.client_folder.lock().await = None;
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(&tool) = self.tools.iter().find(|tool| tool.name == request.name) else {
            let message = format!("there is no tool `{}`", request.name);
            return Err(ErrorData::invalid_params(message, None));
        };
        let called_at = Instant::now();
        let hooked = client::hooked_agent_of(&context, &self.data);
        // A script or a subagent may keep a tool's result to itself, so a hook is the surer way for news.
        let tells_news = hooked.is_none();
        let mut agent = hooked.unwrap_or_else(|| client::agent_of(&context));
        if agent.session.is_none() {
            agent.session.clone_from(&self.own_origin.session);
            agent.model = agent.model.or(self.own_origin.model.clone());
        }
        let folder = self.folder(&context).await;
        let arguments = request.arguments.unwrap_or_default();
        let caller = agent.clone();
        let reply = self
            .with_state(move |state| state.call(&caller, &folder, tool, arguments))
            .await?;
        let wait = Wait {
            context: &context,
            client_left: &self.client_left,
            limit: self.wait_limit,
            called_at,
        };
        let take_news = async |is_read: bool| {
            if tells_news && is_read {
                return self.with_state(|state| state.take_news(agent)).await;
            }
            Ok(News::default())
        };
        // Nobody reads the result of a call that was cancelled.
        let is_read = !context.ct.is_cancelled();
        let (text, news) = match reply {
            Ok(Reply::Text(text)) => (Ok(text), take_news(is_read).await?),
            Ok(Reply::Verdicts(verdicts)) => {
                let news = take_news(is_read).await?;
                (Ok(verdicts_besides(&news, verdicts)), news)
            }
            Ok(Reply::Waiting(call)) => {
                let text = wait.for_verdict(*call).await;
                (text, take_news(wait.is_listening()).await?)
            }
            Err(error) => (Err(error), take_news(is_read).await?),
        };
        let mut result = match text {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(present::explain(&error))]),
        };
        if let Some(news) = present::news_for_agent(&news) {
            result.content.push(ContentBlock::text(news));
        }
        Ok(result.into())
    }
}
