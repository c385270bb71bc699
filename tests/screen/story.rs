//! The screen in this process, on a scripted clock, over a real store.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use crossterm::event::{
    Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use drafts_tui::{
    base::{caller::Caller, config::Config, origin::Origin, process::Cancel},
    review::Workspace,
    store::Store,
    tui::{
        Start,
        app::App,
        message::{Message, Read, Reply, Request, Task, TaskId, Write},
        runtime::{self, readers::Reader, tasks, writer::Writer},
    },
};
use ratatui::{Terminal, backend::TestBackend, buffer::Buffer};
use unicode_width::UnicodeWidthStr;

use crate::support::Sandbox;

/// Long enough between two keys that neither can be taken for a paste, a repeat or typing that ran on.
pub const THINK: u64 = 900;

pub struct Story {
    pub app: App,
    pub now: Instant,
    /// Every request so far.
    pub requests: Vec<Request>,
    /// While this is set, writes wait, as they do for a locked store.
    pub is_locked: bool,
    /// While this is set, reads wait.
    pub reads_are_slow: bool,
    /// While this is set, no frame is drawn.
    pub is_frozen: bool,
    pub workspace: Workspace,
    terminal: Terminal<TestBackend>,
    /// The test backend leaves old letters behind wide ones, which no terminal does, so the frame itself is read.
    frame: Buffer,
    writer: Writer,
    reader: Reader,
    writes: VecDeque<Write>,
    reads: VecDeque<Read>,
    tasks: Vec<(TaskId, Task)>,
}

impl Sandbox {
    pub fn story(&self, columns: u16, rows: u16) -> Story {
        let mut config = Config {
            data: self.data.clone(),
            ..Config::default()
        };
        let model = self
            .env
            .iter()
            .find(|(name, _)| name == "DRAFTS_TUI_MODEL_COMMAND");
        let command = model.map_or("false", |(_, command)| command);
        config.model.command = Some(format!("export HOME={}; {command}", self.home.display()));
        Story::open(
            Workspace {
                store: Store::open(&self.data).unwrap(),
                config,
                here: Origin::of_folder(&self.project),
                caller: Caller::of_environment(|_| None),
            },
            columns,
            rows,
        )
    }
}

pub fn key(character: char) -> KeyEvent {
    match character {
        '\r' => KeyCode::Enter.into(),
        '\t' => KeyCode::Tab.into(),
        '\x1b' => KeyCode::Esc.into(),
        '\x7f' => KeyCode::Backspace.into(),
        '\x01'..='\x1a' => KeyEvent::new(
            KeyCode::Char((character as u8 + b'a' - 1) as char),
            KeyModifiers::CONTROL,
        ),
        _ => KeyCode::Char(character).into(),
    }
}

impl Story {
    pub fn open(workspace: Workspace, columns: u16, rows: u16) -> Self {
        let now = Instant::now();
        let mut writer = Writer::new(workspace.reopen().unwrap()).unwrap();
        let mut setup = runtime::setup(&workspace, &mut writer, Start::default()).unwrap();
        setup.has_own_editor = false;
        let mut story = Self {
            app: App::new(&workspace.config, setup, now).unwrap(),
            now,
            requests: Vec::new(),
            is_locked: false,
            reads_are_slow: false,
            is_frozen: false,
            terminal: Terminal::new(TestBackend::new(columns, rows)).unwrap(),
            frame: Buffer::default(),
            writer,
            reader: Reader::new(workspace.reopen().unwrap()),
            workspace,
            writes: VecDeque::new(),
            reads: VecDeque::new(),
            tasks: Vec::new(),
        };
        story.resize(columns, rows);
        story
    }

    pub fn resize(&mut self, columns: u16, rows: u16) -> &mut Self {
        self.terminal.backend_mut().resize(columns, rows);
        self.event(Event::Resize(columns, rows))
    }

    /// Delivers an event at the present time.
    pub fn event(&mut self, event: Event) -> &mut Self {
        self.update(Message::Input(event));
        self.settle()
    }

    pub fn click(&mut self, column: u16, row: u16) -> &mut Self {
        self.event(Event::Mouse(MouseEvent {
            kind: MouseEventKind::Down(MouseButton::Left),
            column,
            row,
            modifiers: KeyModifiers::NONE,
        }))
    }

    /// Presses each key on purpose, with time to think before it.
    pub fn press(&mut self, keys: &str) -> &mut Self {
        self.type_at(THINK, keys).wait(200)
    }

    /// Presses each key this many milliseconds after the one before.
    pub fn type_at(&mut self, gap: u64, keys: &str) -> &mut Self {
        for character in keys.chars() {
            self.wait(gap).event(Event::Key(key(character)));
        }
        self
    }

    /// The keys come in one read, as those of a paste with no markers do.
    pub fn burst(&mut self, keys: &str) -> &mut Self {
        self.wait(THINK);
        for character in keys.chars() {
            self.update(Message::Input(Event::Key(key(character))));
        }
        self.settle().wait(200)
    }

    /// Lets this many milliseconds pass, and wakes the app whenever it asks.
    pub fn wait(&mut self, milliseconds: u64) -> &mut Self {
        let until = self.now + Duration::from_millis(milliseconds);
        while let Some(due) = self.app.wake_at().filter(|due| *due <= until) {
            self.now = self.now.max(due);
            self.update(Message::Tick);
            self.settle();
        }
        self.now = until;
        self
    }

    pub fn unlock(&mut self) -> &mut Self {
        self.is_locked = false;
        self.settle()
    }

    /// Takes in what other processes have written.
    pub fn notice_changes(&mut self) -> &mut Self {
        if let Some(reply) = self.writer.look_for_changes() {
            self.reply(reply);
        }
        self.settle()
    }

    pub fn lose_model(&mut self) -> &mut Self {
        let mut surroundings = self.writer.surroundings();
        surroundings.missing_model = Some("Set one up.".to_owned());
        self.reply(Reply::Surroundings(surroundings));
        self.settle()
    }

    /// Lets the model, and any other task, finish.
    pub fn finish_tasks(&mut self) -> &mut Self {
        for (id, task) in std::mem::take(&mut self.tasks) {
            let reply = tasks::run(&self.workspace, id, task, &Cancel::default(), &|_| {});
            self.reply(reply);
        }
        self.settle()
    }

    fn reply(&mut self, reply: Reply) {
        self.update(Message::Reply(Box::new(reply)));
    }

    pub fn update(&mut self, message: Message) {
        for request in self.app.update(message, self.now) {
            self.requests.push(request.clone());
            match request {
                Request::Write(write) => self.writes.push_back(write),
                // What is installed on this machine must not show in a story.
                Request::Read(Read::FindDelta | Read::JobObstacle) => {}
                Request::Read(read) => self.reads.push_back(read),
                Request::Start(id, task) => self.tasks.push((id, task)),
                Request::Cancel(id) => self.tasks.retain(|(own, _)| *own != id),
                _ => {}
            }
        }
    }

    /// Answers all that can be answered, and draws.
    pub fn settle(&mut self) -> &mut Self {
        loop {
            let reply = if !self.is_locked
                && let Some(write) = self.writes.pop_front()
            {
                self.writer.write(write)
            } else if !self.reads_are_slow
                && let Some(read) = self.reads.pop_front()
            {
                self.reader.answer(read)
            } else {
                break;
            };
            self.reply(reply);
        }
        if !self.is_frozen {
            let drawn = self.terminal.draw(|frame| self.app.draw(frame)).unwrap();
            self.frame = drawn.buffer.clone();
            self.app.note_drawn(self.now);
        }
        self
    }

    /// The writes that were asked for so far.
    pub fn writes(&self) -> Vec<&Write> {
        let mut writes = Vec::new();
        for request in &self.requests {
            if let Request::Write(write) = request {
                writes.push(write);
            }
        }
        writes
    }

    pub fn text(&self) -> String {
        let buffer = &self.frame;
        let mut text = String::new();
        for y in 0..buffer.area.height {
            let mut x = 0;
            while x < buffer.area.width {
                let symbol = buffer[(x, y)].symbol();
                text.push_str(symbol);
                x += symbol.width().max(1) as u16;
            }
            text.truncate(text.trim_end_matches(' ').len());
            text.push('\n');
        }
        text
    }

    #[track_caller]
    pub fn sees(&mut self, text: &str) -> &mut Self {
        assert!(
            self.text().contains(text),
            "{text:?} is not on:\n{}",
            self.text()
        );
        self
    }

    #[track_caller]
    pub fn lacks(&mut self, text: &str) -> &mut Self {
        assert!(
            !self.text().contains(text),
            "{text:?} is on:\n{}",
            self.text()
        );
        self
    }
}
