//! Every command, pane, bridge call and MCP tool, once on small inputs and once on inputs 100 times as large.
//!
//! Work that is linear in its input takes at most 100 times as long in the second column.

mod pointing;

use std::{
    path::{Path, PathBuf},
    thread,
    time::Duration,
};

use anyhow::Result;
use serde_json::{Value, json};

use crate::{
    fake_delta::FakeDelta,
    pieces::{self, Piece},
    screen::{QUIET, Screen},
    server::Server,
    speed::come_to_rest,
    support::{PROGRAM, Sandbox, path, source, todo},
    timing::{self, Table},
};

/// At the large scale: 10,000 sources, 1,000 drafts, a source of 10 MB, a tree of 5,000 and a session of 200 MB.
struct Tour<'a> {
    sandbox: Sandbox,
    table: &'a mut Table,
    pieces: &'a [Piece],
    scale: usize,
    query: String,
    /// The text of the big source, which has the id `big`.
    text: String,
    big: String,
}

pub fn run(folders: &[PathBuf]) -> Result<()> {
    let all = if folders.is_empty() {
        pieces::made_up(10_000)
    } else {
        pieces::cut(folders, 10_000)?
    };
    let (mut table, mut outcome) = (Table::default(), Ok(()));
    for (scale, heading) in [(1, "small, ms"), (100, "large, ms")] {
        table.start_column(scale, heading);
        let pieces = &all[..100 * scale];
        let section = |piece: &Piece| format!("## {}\n\n{}\n", piece.title, piece.text);
        let (text, query) = (
            pieces[..25 * scale].iter().map(section).collect(),
            pieces::queries(&all[..100], 2),
        );
        let (sandbox, query) = (Sandbox::new(), query.last().cloned().unwrap_or_default());
        let mut tour = Tour {
            sandbox,
            table: &mut table,
            pieces,
            scale,
            query,
            text,
            big: String::new(),
        };
        let legs = [
            Tour::library,
            Tour::kinds,
            Tour::review,
            Tour::pointing,
            Tour::views,
            Tour::agents,
            Tour::settings,
            Tour::upkeep,
            Tour::delta,
        ];
        outcome = outcome.and(legs.into_iter().try_for_each(|leg| leg(&mut tour)));
    }
    table.print();
    outcome
}

impl Tour<'_> {
    fn time(&mut self, name: &str, args: &[&str]) -> Result<()> {
        self.table.add(
            name,
            timing::process(self.sandbox.command(args).arg("--yes"))?,
        );
        Ok(())
    }

    /// Commands that are their own names.
    fn time_each(&mut self, lines: &[&str]) -> Result<()> {
        lines.iter().try_for_each(|line| {
            self.time(&format!("`{line}`"), &line.split(' ').collect::<Vec<_>>())
        })
    }

    fn file(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        path(&self.sandbox.write(name, content)).to_owned()
    }

    fn newest(&self, kind: &str) -> String {
        self.sandbox
            .column(&["list", "--kind", kind, "--limit", "1"], "id")[0]
            .to_string()
    }

    fn propose(&mut self, name: &str, operations: &[Value]) -> Result<Vec<String>> {
        let before = self.sandbox.column(&["drafts"], "id");
        let file = self.file(
            "operations.jsonl",
            operations
                .iter()
                .map(|one| format!("{one}\n"))
                .collect::<String>(),
        );
        self.time(name, &["propose", &file])?;
        let after = self.sandbox.column(&["drafts"], "id");
        Ok(after
            .iter()
            .filter(|id| !before.contains(id))
            .map(Value::to_string)
            .collect())
    }

    fn time_on(&mut self, name: &str, command: &[&str], ids: &[String]) -> Result<()> {
        self.time(
            name,
            &command
                .iter()
                .copied()
                .chain(ids.iter().map(String::as_str))
                .collect::<Vec<_>>(),
        )
    }

    fn library(&mut self) -> Result<()> {
        let (sources, query) = (
            self.file("pieces.jsonl", pieces::json_lines(self.pieces)),
            self.query.clone(),
        );
        self.time("`import` the sources", &["import", &sources])?;
        self.time("`import` them again", &["import", &sources])?;
        come_to_rest(&self.sandbox)?;
        self.time_each(&[
            "list",
            "list --json",
            "stats",
            "history",
            "show 1",
            "add note",
            "search kind:source",
        ])?;
        self.time("`search` a phrase", &["search", &format!("\"{query}\"")])?;
        let page = self.pieces[0]
            .text
            .replace(|character: char| !character.is_alphanumeric(), " ");
        self.time("`search` a pasted page", &["search", &page])?;
        self.time(
            "`add` the big source",
            &[
                "add",
                "--title",
                "Colossus",
                "--file",
                &self.file("big.md", &self.text),
            ],
        )?;
        self.big = self.newest("source");
        let big = self.big.clone();
        thread::sleep(Duration::from_secs(1));
        self.time("`search` a second after that", &["search", "colossus"])?;
        self.time("`search` that hits it", &["search", "colossus"])?;
        for command in ["show", "export", "delete", "undo"] {
            self.time(&format!("`{command}` the big source"), &[command, &big])?;
        }
        let some: Vec<String> = (1..=10 * self.scale).map(|id| id.to_string()).collect();
        self.time_on(
            "`bundle` a tenth of the sources",
            &["bundle", "brief"],
            &some,
        )?;
        let edited = pieces::every_50th_line_edited(&self.text);
        let update =
            json!({"kind": "source", "op": "update", "target": big, "input": {"content": edited}});
        let draft = self.propose(
            "`propose` an edit of every 50th line of the big source",
            &[update],
        )?;
        self.time_on("`show` that diff", &["show"], &draft)?;
        self.table.add(
            "screen: start on that diff",
            Screen::open(&self.sandbox)?.until("update source")?,
        );
        self.time_on("`accept` it", &["accept"], &draft)?;
        self.time("`history` of the big source", &["history", &big])
    }

    fn kinds(&mut self) -> Result<()> {
        let branch = |number: usize| {
            let leaves: Vec<Value> = (0..49)
                .map(|leaf| json!({"title": format!("Step {number}.{leaf}")}))
                .collect();
            json!({"title": format!("Stage {number}"), "children": leaves})
        };
        let mut tree = todo("The plan");
        tree["input"]["children"] = (0..self.scale).map(branch).collect();
        let root = self.propose("`propose` the todo tree", &[tree])?;
        self.table.add(
            "screen: start on the tree",
            Screen::open(&self.sandbox)?.until("Step 0.0")?,
        );
        for command in [
            "accept",
            "show",
            "todo start",
            "todo cancel",
            "todo reopen",
            "todo done",
            "delete",
            "undo",
        ] {
            self.time_on(
                &format!("`{command}` the tree"),
                &command.split(' ').collect::<Vec<_>>(),
                &root,
            )?;
        }
        self.time_each(&["todo list", "todo add Another"])?;
        self.time(
            "`todo move` the tree",
            &["todo", "move", &root[0], "--under", &self.newest("todo")],
        )?;
        let bookmark = |number: usize| {
            let input = json!({"title": format!("Page {number}"), "url": format!("https://example.org/{number}")});
            json!({"kind": "bookmark", "input": input})
        };
        let bookmarks = self.propose(
            "`propose` bookmarks",
            &(0..10 * self.scale).map(bookmark).collect::<Vec<_>>(),
        )?;
        self.time_on("`accept` them all", &["accept"], &bookmarks)?;
        self.time_on(
            "`bookmark queue` them all",
            &["bookmark", "queue"],
            &bookmarks,
        )?;
        self.time_each(&[
            "bookmark add https://example.org --title Example",
            "bookmark list",
            "bookmark next",
        ])?;
        self.time_on(
            "`bookmark done` them all",
            &["bookmark", "done"],
            &bookmarks,
        )?;
        let job = |number: usize| {
            let input = json!({"title": format!("Job {number}"), "prompt": "Report", "schedule": "0 9 * * 1"});
            json!({"kind": "job", "input": input})
        };
        let jobs = self
            .sandbox
            .propose("jobs", &(0..self.scale).map(job).collect::<Vec<_>>());
        self.time_on("`accept` jobs", &["accept"], &jobs)?;
        self.time_on("`job disable` them all", &["job", "disable"], &jobs)?;
        self.time_on("`job enable` them all", &["job", "enable"], &jobs)?;
        self.time_each(&["job list", "job run-due", "job crontab"])?;
        self.sandbox.script_model(&["Nothing to report."]);
        self.time_on(
            "`job run`, with an instant model",
            &["job", "run"],
            &jobs[..1],
        )?;
        self.time_on("`job history`", &["job", "history"], &jobs[..1])?;
        let reports: Vec<String> = self
            .sandbox
            .column(&["drafts"], "id")
            .iter()
            .map(Value::to_string)
            .collect();
        self.time_on("`decline` one draft", &["decline"], &reports)
    }

    fn review(&mut self) -> Result<()> {
        let draft = |piece: &Piece| source(&piece.title, &format!("Proposed.\n\n{}", piece.text));
        let drafts: Vec<Value> = self.pieces[..10 * self.scale].iter().map(draft).collect();
        let ids = self.propose("`propose` the drafts", &drafts)?;
        thread::sleep(Duration::from_secs(1));
        self.time(
            "`search` a second after those saves",
            &["search", &self.query.clone()],
        )?;
        come_to_rest(&self.sandbox)?;
        self.time_each(&[
            "drafts",
            "drafts --json",
            "drafts --count",
            "review --plain",
        ])?;
        self.time_on("`show` a draft", &["show"], &ids[..1])?;
        self.panes()?;
        let reply = json!({"drafts": [source("Shorter", "A shorter text.")]}).to_string();
        self.sandbox
            .script_model(&[&reply, &reply.replace("horter", "maller")]);
        self.time(
            "`revise`, with an instant model",
            &["revise", &ids[0], "shorter"],
        )?;
        self.time(
            "`ai`, with an instant model",
            &["ai", &self.query.clone(), "--no-review"],
        )?;
        self.time("`restore`", &["restore", &ids[0], "1"])?;
        self.sandbox.set(
            "EDITOR",
            &format!("sh {}", self.file("editor", "echo Edited. >> \"$1\"")),
        );
        self.time("`edit` the big source", &["edit", &self.big.clone()])?;
        for command in ["skip", "decline"] {
            self.time_on(&format!("`{command}` all the drafts"), &[command], &ids)?;
        }
        self.time("`undo` that", &["undo"])?;
        self.time_on("`accept` all the drafts", &["accept"], &ids)?;
        self.time_on("`wait` for them all", &["wait"], &ids)
    }

    fn panes(&mut self) -> Result<()> {
        let mut screen = Screen::open(&self.sandbox)?;
        self.table
            .add("screen: start on the drafts", screen.until("pending")?);
        screen.settle(10 * QUIET);
        #[rustfmt::skip]
        let keys = [
            ("next draft", "j"), ("skip", "s"), ("decline", "d"), ("undo", "u"), ("mark all", "M"), ("zoom", "z"),
            ("", "z"), ("", "f"), ("filter the drafts", "p"), ("", "\x1b"), ("help", "?"), ("", "\x1b"),
            ("Delta pane", "3"), ("top of mind pane", "4"), ("search pane", "2"), ("", "/"),
        ];
        for (name, key) in keys {
            let time = screen.press(key)?;
            if !name.is_empty() {
                self.table.add(&format!("screen: {name}"), time);
            }
        }
        self.table.add(
            "screen: find and preview the big source",
            screen.send("colossus ")?.until("Colossus")?,
        );
        screen.settle(25 * QUIET);
        screen.press("\r")?;
        self.table
            .add("screen: page down in it", screen.press(" ")?);
        Ok(())
    }

    fn agents(&mut self) -> Result<()> {
        come_to_rest(&self.sandbox)?;
        let todos = |by: &str| {
            (0..10 * self.scale)
                .map(|number| todo(&format!("{by} {number}")))
                .collect::<Vec<_>>()
        };
        let tools = |by: &str| {
            let big = json!({"title": by, "content": format!("{by}\n{}", self.text), "sourceType": "user_source"});
            [
                ("search_drafts", "", json!({"query": self.query})),
                (
                    "read_draft",
                    " the big source",
                    json!({"id": self.big, "page": 2}),
                ),
                (
                    "draft_bundle",
                    " with the big source",
                    json!({"title": by, "draftIds": ["1", self.big]}),
                ),
                ("save_draft", " a big source", big),
                (
                    "propose_drafts",
                    " many todos",
                    json!({"drafts": todos(by)}),
                ),
                ("draft_verdicts", "", json!({})),
            ]
        };
        let (mut mcp, greeted) = Server::mcp(&self.sandbox)?;
        self.table.add("MCP: start and `initialize`", greeted);
        self.table.add(
            "MCP: `tools/list`",
            mcp.call(json!({"method": "tools/list"}))?.answered,
        );
        for (name, input, arguments) in tools("MCP") {
            let call = mcp.call(
                json!({"method": "tools/call", "params": {"name": name, "arguments": arguments}}),
            )?;
            self.table
                .add(&format!("MCP: `{name}`{input}"), call.answered);
        }
        come_to_rest(&self.sandbox)?;
        let (mut bridge, greeted) = Server::bridge(&self.sandbox)?;
        self.table.add("bridge: start and greeting", greeted);
        let message = json!({"role": "user", "content": self.pieces[0].text});
        let requests = [
            (
                "context",
                json!({"type": "context", "roles": (["user", "assistant"].repeat(50 * self.scale))}),
            ),
            (
                "message",
                json!({"type": "message", "message": message, "at": 0}),
            ),
            (
                "`/drafts stats`",
                json!({"type": "command", "name": "drafts", "typed": "stats", "confirmed": false}),
            ),
        ];
        for (name, request) in requests {
            self.table
                .add(&format!("bridge: {name}"), bridge.call(request)?.answered);
        }
        for (name, input, arguments) in tools("pi") {
            let call = bridge.call(
                json!({"type": "tool", "name": name, "arguments": arguments, "prompt": "Go"}),
            )?;
            self.table
                .add(&format!("bridge: `{name}`{input}"), call.answered);
        }
        let page = Piece {
            title: "A long page".into(),
            text: self.text.clone(),
        };
        self.table.add(
            "bridge: capture a big page",
            bridge.capture(&page)?.answered,
        );
        Ok(())
    }

    fn settings(&mut self) -> Result<()> {
        self.file("larder/NOTES.md", &self.pieces[0].text);
        self.time_each(&[
            "top-of-mind prompt Brevity",
            "top-of-mind file NOTES.md",
            "top-of-mind start",
        ])?;
        self.time_each(&[
            "top-of-mind frequency 2",
            "top-of-mind status",
            "top-of-mind stop",
            "delta status",
        ])?;
        // `doctor` fails while enabled jobs have no scheduler.
        self.sandbox.ok(&["job", "crontab", "--install"]);
        self.time_each(&[
            "capture on",
            "pi install",
            "pi uninstall",
            "claude install",
            "claude uninstall",
            "codex install",
            "codex uninstall",
            "meaning status",
            "completions bash",
            "doctor",
        ])
    }

    /// The times include the fake's own.
    fn delta(&mut self) -> Result<()> {
        if !Path::new(PROGRAM)
            .with_file_name("examples/fake-delta")
            .exists()
        {
            eprintln!(
                "Delta is left out; for it, first run: cargo build --release --example fake-delta"
            );
            return Ok(());
        }
        let fake = FakeDelta::install(&mut self.sandbox);
        self.time_each(&["delta on"])?;
        let drafts: Vec<Value> = (0..10 * self.scale)
            .map(|number| todo(&format!("Recorded {number}")))
            .collect();
        let ids = self.propose("`propose` todos while recording", &drafts)?;
        self.time_on("`accept` them while recording", &["accept"], &ids)?;
        self.time_each(&[
            "delta flush",
            "delta list",
            "delta search Recorded",
            "delta db stats",
        ])?;
        let thread = fake.thread_with("Recorded 0").id;
        self.time("`delta show` that thread", &["delta", "show", &thread])?;
        let (mut mcp, _) = Server::mcp(&self.sandbox)?;
        for (name, arguments) in [
            ("delta_read", json!({"action": "show", "thread": thread})),
            ("delta_db", json!({"action": "stats"})),
            ("delta_store", json!({"text": self.pieces[0].text})),
        ] {
            let call = mcp.call(
                json!({"method": "tools/call", "params": {"name": name, "arguments": arguments}}),
            )?;
            self.table.add(&format!("MCP: `{name}`"), call.answered);
        }
        self.time_each(&["delta store Noted"])?;
        self.sandbox.ok(&["delta", "flush"]);
        self.time_each(&["delta off"])
    }

    /// A pi session in which a tenth of the tool results are fetched pages.
    fn pi_session(&self) -> String {
        let exchange = |(number, piece): (usize, &Piece)| {
            let (id, url) = (
                number.to_string(),
                format!("https://example.org/session/{number}"),
            );
            let tool = if number % 10 == 0 {
                "fetch_content"
            } else {
                "read"
            };
            let call =
                json!([{"type": "toolCall", "id": id, "name": tool, "arguments": {"url": url}}]);
            let text = json!([{"type": "text", "text": format!("{url}\n{}", piece.text)}]);
            let result = json!({"role": "toolResult", "toolCallId": id, "toolName": tool, "content": text, "isError": false});
            let asking =
                json!({"role": "assistant", "provider": "p", "model": "m", "content": call});
            [asking, result].map(|message| json!({"type": "message", "timestamp": "2026-01-01T00:00:00Z", "message": message}))
        };
        let header =
            json!({"type": "session", "version": 3, "id": "long", "cwd": self.sandbox.project});
        let entries = self
            .pieces
            .iter()
            .cycle()
            .take(440 * self.scale)
            .enumerate()
            .flat_map(exchange);
        [header]
            .into_iter()
            .chain(entries)
            .map(|entry| format!("{entry}\n"))
            .collect()
    }

    fn upkeep(&mut self) -> Result<()> {
        come_to_rest(&self.sandbox)?;
        self.time(
            "`import` the pi session",
            &["import", &self.file("session.jsonl", self.pi_session())],
        )?;
        come_to_rest(&self.sandbox)?;
        self.time_each(&["export --to backup.jsonl", "export --to notes", "reindex"])?;
        self.time_each(&["prune --older-than 0d", "compact"])?;
        let backup = self.sandbox.project.join("backup.jsonl");
        let restoring = timing::process(&mut Sandbox::new().command(&["import", path(&backup)]))?;
        self.table
            .add("`import` that backup into a new store", restoring);
        Ok(())
    }
}
