//! A strict fake of Zed's Delta CLI, contract 8. Where the real behaviour is unknown it takes the stricter reading.

// `world` is shared with the tests, and each side uses a part of it.
#![allow(dead_code, clippy::unwrap_used, clippy::panic)]

mod append;
mod invocation;
mod read;
mod world;

use std::{
    fs::OpenOptions,
    io::{Read, Write},
    os::unix::process::parent_id,
    path::Path,
    process::ExitCode,
    time::Duration,
};

use serde_json::{Value, json};

use invocation::Invocation;
use world::{Call, Fault, Identity, Mishap, Thread, World};

/// The `error` object of a failure.
type Outcome<T = Value> = Result<T, Value>;

fn refusal(code: &str, message: &str) -> Value {
    json!({"code": code, "reason": code, "message": message, "retryable": code == "app_unavailable"})
}

fn main() -> ExitCode {
    let caller = parent_id();
    let mut arguments: Vec<String> = std::env::args().collect();
    let folder = world::folder_of(Path::new(&arguments.remove(0)));
    let admitted = World::edit(&folder, |world| admit(world, &arguments));
    let mut stdin = String::new();
    if !matches!(
        &admitted,
        Ok((
            _,
            Some(Fault {
                then: Mishap::DieAtOnce,
                ..
            })
        ))
    ) {
        let _ = std::io::stdin().read_to_string(&mut stdin);
    }
    let call = serde_json::to_string(&Call {
        arguments,
        stdin: stdin.clone(),
    })
    .unwrap()
        + "\n";
    let mut log = OpenOptions::new()
        .create(true)
        .append(true)
        .open(folder.join("calls.jsonl"))
        .unwrap();
    log.write_all(call.as_bytes()).unwrap();
    let (invocation, fault) = match admitted {
        Ok(admitted) => admitted,
        Err((code, complaint)) => {
            eprintln!("{complaint}");
            return code.into();
        }
    };
    let mishap = fault.as_ref().map(|fault| &fault.then);
    if mishap == Some(&Mishap::DieAtOnce) {
        return 1.into();
    }
    let (printed, code) = World::edit(&folder, |world| {
        answer(world, &invocation, &stdin, fault.as_ref())
    });
    match mishap {
        Some(Mishap::Die) => return 1.into(),
        Some(Mishap::Hang) => {
            // The bound is for a caller that was gone before we started.
            (0..6000)
                .take_while(|_| parent_id() == caller)
                .for_each(|_| std::thread::sleep(Duration::from_millis(20)));
            return 1.into();
        }
        Some(Mishap::Rename(field)) => print!(
            "{}",
            printed.replace(&format!("\"{field}\":"), "\"renamed\":")
        ),
        Some(Mishap::Garbage) => drop(writeln!(std::io::stdout(), "<html>{{ not JSON")),
        _ => drop(std::io::stdout().write_all(printed.as_bytes())),
    }
    code.into()
}

/// Parses the command and takes its fault, or gives an exit code and a complaint for stderr.
fn admit(
    world: &mut World,
    arguments: &[String],
) -> Result<(Invocation, Option<Fault>), (u8, String)> {
    if !is_compatible(world) && !is_probe(arguments) {
        world.violations.push(format!(
            "{arguments:?} was sent to a program that failed the identity test"
        ));
    }
    match world.identity {
        Identity::GitDelta if arguments.iter().any(|argument| argument == "--json") => {
            return Err((
                2,
                "\x1b[31merror:\x1b[0m unexpected argument '\x1b[33m--json\x1b[0m' found".into(),
            ));
        }
        Identity::GitDelta => {
            return Err((1, "error: Could not access the files to compare".into()));
        }
        Identity::TooOld => return Err((2, "error: unrecognized subcommand 'contract'".into())),
        Identity::Contract(..) => {}
    }
    // Parsing also refuses the commands that share, delete or open a window.
    let invocation = Invocation::parse(arguments).map_err(|complaint| {
        world.violations.push(format!("{arguments:?}: {complaint}"));
        (2, format!("error: {complaint}"))
    })?;
    let place = world
        .faults
        .iter()
        .position(|(command, _)| *command == invocation.command);
    match place.map(|place| world.faults.remove(place).1) {
        Some(Fault {
            then: Mishap::UsageError,
            ..
        }) => Err((2, "error: unexpected argument found".into())),
        fault => Ok((invocation, fault)),
    }
}

fn is_compatible(world: &World) -> bool {
    matches!(world.identity, Identity::Contract(min, max) if (min..=max).contains(&8))
}

fn is_probe(arguments: &[String]) -> bool {
    arguments
        .iter()
        .filter(|argument| *argument != "--json")
        .eq(["thread", "contract"])
}

/// What to print, and the exit code.
fn answer(
    world: &mut World,
    invocation: &Invocation,
    stdin: &str,
    fault: Option<&Fault>,
) -> (String, u8) {
    let mut receipts = Vec::new();
    let mut outcome = match invocation.command.as_str() {
        "thread append" => {
            let lines = stdin
                .lines()
                .take(fault.map_or(usize::MAX, |fault| fault.after));
            append::append(world, invocation, lines, &mut receipts).map(|()| None)
        }
        _ => run(world, invocation).map(Some),
    };
    if let Some(Fault {
        then:
            Mishap::Error {
                code,
                retryable,
                retry_after_ms,
            },
        ..
    }) = fault
    {
        let mut error =
            json!({"code": code, "message": "an injected failure", "retryable": retryable});
        retry_after_ms
            .iter()
            .for_each(|wait| error["retry_after_ms"] = json!(wait));
        outcome = Err(error);
    }
    let (last, code) = match outcome {
        Ok(value) if invocation.command == "auth status" => {
            let known = ["signed_in", "signed_out"]
                .iter()
                .position(|state| *state == world.account);
            (value, known.unwrap_or(2) as u8)
        }
        Ok(value) => (value, 0),
        Err(error) => (Some(json!({"error": error})), world.failure_exit_code),
    };
    let last = last.map(|value| {
        if world.multi_line_json {
            format!("{value:#}\n")
        } else {
            format!("{value}\n")
        }
    });
    (
        receipts
            .iter()
            .map(|receipt| format!("{receipt}\n"))
            .chain(last)
            .collect(),
        code,
    )
}

fn run(world: &mut World, invocation: &Invocation) -> Outcome {
    match invocation.command.as_str() {
        "thread contract" => {
            let Identity::Contract(min, max) = world.identity else {
                unreachable!()
            };
            Ok(json!({"operation": "contract", "min": min, "max": max}))
        }
        "auth status" => Ok(json!({"status": world.account})),
        "org list" if world.account != "signed_in" => {
            Err(refusal("authentication_required", "not signed in"))
        }
        "org list" => {
            let row = |(id, current): &(String, bool)| json!({"id": id, "name": "Acme", "current": current});
            Ok(
                json!({"operation": "listed", "organizations": world.organizations.iter().map(row).collect::<Value>()}),
            )
        }
        "thread create" => create(world, invocation),
        "thread status" => status(world, invocation),
        "thread list" => Ok(read::list(world)),
        "thread search" => read::search(world, invocation),
        "thread show" => read::show(world, invocation),
        _ => read::database(world, invocation),
    }
}

fn create(world: &mut World, invocation: &Invocation) -> Outcome {
    let organization = invocation.flag("--organization").map(str::to_owned);
    if organization
        .as_ref()
        .is_some_and(|wanted| world.organizations.iter().all(|(id, _)| id != wanted))
    {
        return Err(refusal(
            "organization_not_member",
            "not a member of that organization",
        ));
    }
    if let Some(thread) = world
        .threads
        .iter()
        .find(|thread| invocation.is_producer_of(thread))
    {
        if thread.organization != organization {
            return Err(refusal(
                "organization_mismatch",
                "the thread belongs to another organization",
            ));
        }
        return Ok(json!({"operation": "created", "thread_id": thread.id, "created": false}));
    }
    // Ids are opaque, so a client must cope with one that looks like a flag.
    let id = format!(
        "{}Qm{}kT",
        if world.threads.len() % 2 == 1 {
            "-"
        } else {
            ""
        },
        world.threads.len()
    );
    world.threads.push(Thread {
        id: id.clone(),
        source: invocation.flag("--source").unwrap().to_owned(),
        external_id: invocation.flag("--external-id").unwrap().to_owned(),
        organization,
        visibility: invocation.flag("--visibility").map(str::to_owned),
        ..Thread::default()
    });
    Ok(json!({"operation": "created", "thread_id": id, "created": true}))
}

fn find<'a>(world: &'a mut World, invocation: &Invocation) -> Outcome<&'a mut Thread> {
    let found = world
        .threads
        .iter_mut()
        .find(|thread| thread.id == invocation.operands[0]);
    found.ok_or_else(|| refusal("invalid_reference", "no such thread"))
}

fn status(world: &mut World, invocation: &Invocation) -> Outcome {
    let (offline, upload_error) = (world.offline, world.upload_error.clone());
    let thread = find(world, invocation)?;
    let is_uploaded = !offline && thread.organization.is_some() && !thread.records.is_empty();
    let upload = match upload_error {
        Some(message) => {
            json!({"state": "failed", "organization_id": null, "error": refusal("failed", &message)})
        }
        None => {
            json!({"state": if is_uploaded { "uploaded" } else { "queued" }, "organization_id": null, "error": null})
        }
    };
    let producer = json!({"source": thread.source, "external_id": thread.external_id,
        "next_sequence": thread.records.len() + 1, "turn": null});
    Ok(json!({
        "operation": "status",
        "thread_id": thread.id,
        "title": thread.title(),
        "url": is_uploaded.then(|| format!("https://delta.example/join/thread_{}", thread.id)),
        "visibility": thread.visibility.as_ref().filter(|_| is_uploaded),
        "upload": upload,
        "access": {"state": if is_uploaded { "granted" } else { "local_only" }, "is_owner": true},
        "producer": invocation.is_producer_of(thread).then_some(producer),
    }))
}
