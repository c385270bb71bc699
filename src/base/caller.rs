//! Who is calling: the person, or an agent that may only propose.

use super::origin::variable;

/// Set for a command that we start as a model, so that what it runs is an agent's work.
pub const AGENT_VARIABLE: &str = "DRAFTS_TUI_AGENT";

/// Set for our own model calls, so that our pi extension and our hooks stay idle inside them.
pub const IDLE_VARIABLE: &str = "DRAFTS_TUI_IDLE";

/// Set for a job's command, to the name of the job's session.
pub const JOB_VARIABLE: &str = "DRAFTS_TUI_JOB";

/// How one agent's shell can be told from a person's.
struct Sign {
    agent: &'static str,
    /// The variable that the agent sets.
    variable: &'static str,
    /// The variable that names its session.
    session: Option<&'static str>,
}

/// `CLAUDECODE` is not here, because IDE extensions set it in the person's own terminal.
const SIGNS: &[Sign] = &[
    Sign {
        agent: "pi",
        variable: "PI_SESSION_ID",
        session: Some("PI_SESSION_ID"),
    },
    Sign {
        agent: "Claude Code",
        variable: "CLAUDE_CODE_CHILD_SESSION",
        session: Some("CLAUDE_CODE_SESSION_ID"),
    },
    Sign {
        agent: "Codex",
        variable: "CODEX_THREAD_ID",
        session: Some("CODEX_THREAD_ID"),
    },
    Sign {
        agent: "Codex",
        variable: "CODEX_TOOL_CALL_ID",
        session: None,
    },
    Sign {
        agent: "Codex",
        variable: "CODEX_SANDBOX_NETWORK_DISABLED",
        session: None,
    },
    Sign {
        agent: "Gemini CLI",
        variable: "GEMINI_CLI",
        session: None,
    },
    Sign {
        agent: "Cursor",
        variable: "CURSOR_AGENT",
        session: None,
    },
    Sign {
        agent: "opencode",
        variable: "OPENCODE",
        session: None,
    },
    Sign {
        agent: "a job",
        variable: JOB_VARIABLE,
        session: Some(JOB_VARIABLE),
    },
    Sign {
        agent: "the model",
        variable: AGENT_VARIABLE,
        session: None,
    },
];

/// Whether this process works for a job, whichever agent that runs. Nobody is watching then.
pub fn is_in_job() -> bool {
    variable(JOB_VARIABLE).is_some()
}

/// The variables that make a process an agent's.
pub fn agent_variables() -> impl Iterator<Item = &'static str> {
    SIGNS.iter().map(|sign| sign.variable)
}

#[derive(Clone, Debug, PartialEq)]
pub enum Caller {
    Person(Person),
    Agent(Agent),
}

/// Proof that the person is calling. Whatever only they may do asks for one, and only a [`Caller`] has one to give.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Person(());

#[derive(Clone, Debug, PartialEq)]
pub struct Agent {
    /// The program, such as `pi`.
    pub name: String,
    pub session: Option<String>,
    pub model: Option<String>,
    /// The environment variable that it was recognised by, if it called from a shell.
    pub sign: Option<&'static str>,
}

/// An agent asked for something that only the person may do.
#[derive(Clone, Debug, PartialEq)]
pub struct NotAllowed {
    pub action: &'static str,
    pub agent: Agent,
}

impl Agent {
    /// An agent that calls through its tools, and so says who it is.
    pub fn named(name: &str, session: Option<String>, model: Option<String>) -> Self {
        Self {
            name: name.to_owned(),
            session,
            model,
            sign: None,
        }
    }
}

impl Caller {
    pub fn of_process() -> Self {
        Self::of_environment(variable)
    }

    /// The caller whose environment variables `lookup` gives.
    pub fn of_environment(lookup: impl Fn(&str) -> Option<String>) -> Self {
        let Some(sign) = SIGNS.iter().find(|sign| lookup(sign.variable).is_some()) else {
            return Self::Person(Person(()));
        };
        let model = match (lookup("PI_PROVIDER"), lookup("PI_MODEL")) {
            (Some(provider), Some(name)) => Some(format!("{provider}/{name}")),
            _ => None,
        };
        Self::Agent(Agent {
            name: sign.agent.to_owned(),
            session: sign.session.and_then(&lookup),
            model,
            sign: Some(sign.variable),
        })
    }

    pub fn agent(&self) -> Option<&Agent> {
        match self {
            Self::Person(_) => None,
            Self::Agent(agent) => Some(agent),
        }
    }

    /// The person, or a refusal that names the `action` which the agent tried.
    pub fn person(&self, action: &'static str) -> Result<Person, NotAllowed> {
        match self {
            Self::Person(person) => Ok(*person),
            Self::Agent(agent) => Err(NotAllowed {
                action,
                agent: agent.clone(),
            }),
        }
    }
}
