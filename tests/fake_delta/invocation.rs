//! The command line. Any command or flag that is not listed here is a usage error.

use crate::world::Thread;

/// Each command, its flags, and how many operands it takes at least and at most.
const COMMANDS: [(&str, &[&str], usize, usize); 11] = [
    ("thread contract", &[], 0, 0),
    ("auth status", &[], 0, 0),
    ("org list", &[], 0, 0),
    (
        "thread create",
        &[
            "--source",
            "--external-id",
            "--organization",
            "--visibility",
        ],
        0,
        0,
    ),
    ("thread status", &["--source", "--external-id"], 1, 1),
    (
        "thread append",
        &[
            "--source",
            "--external-id",
            "--producer-name",
            "--acknowledge",
        ],
        1,
        1,
    ),
    ("thread list", &[], 0, 0),
    ("thread search", &["--scope", "--limit"], 1, usize::MAX),
    ("thread show", &["--format"], 1, 1),
    ("db stats", &[], 0, 0),
    ("db root", &[], 1, 1),
];
const CHOICES: [(&str, &[&str]); 4] = [
    ("--visibility", &["private", "organization"]),
    ("--acknowledge", &["local", "server"]),
    ("--scope", &["messages", "metadata"]),
    // The lossy and the paged formats are left out, so a client that uses one fails its test.
    ("--format", &["full"]),
];

pub struct Invocation {
    pub command: String,
    pub operands: Vec<String>,
    flags: Vec<(String, String)>,
}

impl Invocation {
    pub fn parse(arguments: &[String]) -> Result<Self, String> {
        let (mut words, mut flags, mut has_json) = (Vec::new(), Vec::new(), false);
        let mut arguments = arguments.iter().cloned();
        while let Some(argument) = arguments.next() {
            match argument.as_str() {
                "--" => words.extend(arguments.by_ref()),
                "--json" => has_json = true,
                flag if flag.starts_with('-') => {
                    let value = arguments.next().filter(|value| !value.starts_with('-'));
                    flags.push((
                        flag.to_owned(),
                        value.ok_or(format!("unexpected argument '{flag}'"))?,
                    ));
                }
                _ => words.push(argument),
            }
        }
        let operands = words.split_off(words.len().min(2));
        let invocation = Self {
            command: words.join(" "),
            operands,
            flags,
        };
        let &(_, known, least, most) = COMMANDS
            .iter()
            .find(|(name, ..)| *name == invocation.command)
            .ok_or("a command that no client may run")?;
        for (flag, value) in &invocation.flags {
            let is_refused = CHOICES
                .iter()
                .any(|(name, values)| name == flag && !values.contains(&value.as_str()));
            if is_refused || !known.contains(&flag.as_str()) {
                return Err(format!("unexpected argument '{flag} {value}'"));
            }
        }
        let lacks = |flag| known.contains(&flag) && invocation.flag(flag).is_none();
        let is_complete = has_json && !lacks("--source") && !lacks("--external-id");
        if !is_complete || !(least..=most).contains(&invocation.operands.len()) {
            return Err("missing or surplus arguments".into());
        }
        Ok(invocation)
    }

    pub fn flag(&self, name: &str) -> Option<&str> {
        self.flags
            .iter()
            .find(|(flag, _)| flag == name)
            .map(|(_, value)| value.as_str())
    }

    pub fn is_producer_of(&self, thread: &Thread) -> bool {
        self.flag("--source") == Some(&thread.source)
            && self.flag("--external-id") == Some(&thread.external_id)
    }
}
