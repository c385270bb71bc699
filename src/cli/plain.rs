//! The review loop in lines, for a pipe, a screen reader or a very plain terminal.

use std::collections::HashMap;

use anyhow::{Result, bail};

use super::{ai, console::Console, edit, library, verdict};
use crate::{
    base::id::Id,
    host::upkeep,
    present,
    review::{Position, Queue, Recipient, Record, Seen, Verdict, Workspace, unsent_notes},
    store::Draft,
    tui,
};

const HINT: &str = "a accept  r <text> revise  d decline  s skip  q quit  e edit  u undo";

/// A pipe that answers one draft this often has no end, and would never let the review finish.
const ANSWER_LIMIT: usize = 100;

enum Next {
    Show(Id),
    /// The draft has its verdict.
    Onward,
    Quit,
}

struct Review<'a> {
    workspace: &'a Workspace,
    console: &'a mut Console,
    /// The one session that is under review, after `ai`.
    only: Option<i64>,
    queue: Queue,
    /// How many lines have been read for each draft.
    answers: HashMap<Id, usize>,
}

pub fn review(workspace: &Workspace, console: &mut Console, only: Option<i64>) -> Result<()> {
    let queue = Queue::new(workspace.sessions(only)?);
    let Some(first) = queue.start(workspace.stopped_at()?, &workspace.here.project) else {
        return console.say(queue.remaining(None));
    };
    let mut review = Review {
        workspace,
        console,
        only,
        queue,
        answers: HashMap::new(),
    };
    let stopped_at = review.run(first)?;
    workspace.stop_at(stopped_at)
}

impl Review<'_> {
    /// Gives the draft at which the person quit, if they did.
    fn run(&mut self, first: Id) -> Result<Option<Id>> {
        let mut id = first;
        loop {
            let draft = self.workspace.store.existing_draft(id)?;
            let next = if draft.is_pending() {
                self.offer(&draft)?
            } else {
                Next::Onward
            };
            upkeep::start(&self.workspace.store);
            self.reload()?;
            match next {
                Next::Show(shown) => id = shown,
                Next::Quit => {
                    self.console.say(self.queue.remaining(None))?;
                    return Ok(Some(id));
                }
                Next::Onward => {
                    let advance = self.queue.advance(Position::of(&draft));
                    if let Some(remaining) = advance.session_ended {
                        self.console.say(format!("{remaining}\n"))?;
                    }
                    match advance.next {
                        Some(next) => id = next,
                        None => return Ok(None),
                    }
                }
            }
        }
    }

    fn reload(&mut self) -> Result<()> {
        self.queue.set_sessions(self.workspace.sessions(self.only)?);
        Ok(())
    }

    fn offer(&mut self, draft: &Draft) -> Result<Next> {
        let card = library::card(self.workspace, Record::Draft(draft.clone()), None)?;
        // What was typed before this draft is shown was not meant for it. A pipe is left alone.
        tui::discard_typeahead();
        self.console
            .say(format!("{}\n{HINT}", card.to_string().trim_end()))?;
        if card.has_changes() && !card.comparison.is_seen {
            self.workspace.mark_seen(draft.id, draft.state.revision)?;
        }
        let Some(line) = self.console.read_line("> ")? else {
            return Ok(Next::Quit);
        };
        let answers = self.answers.entry(draft.id).or_default();
        *answers += 1;
        if *answers > ANSWER_LIMIT && !self.console.can_ask {
            bail!(
                "the input is too long: the limit is {ANSWER_LIMIT} lines for one draft, and {} is still pending",
                draft.id
            );
        }
        match self.obey(&line, draft) {
            Ok(next) => Ok(next),
            Err(error) => {
                self.console
                    .note(format!("error: {}\n", present::explain(&error)));
                Ok(Next::Show(draft.id))
            }
        }
    }

    fn obey(&mut self, line: &str, draft: &Draft) -> Result<Next> {
        let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        match (word.to_lowercase().as_str(), rest) {
            ("a" | "accept", "") => self.decide(Verdict::Accept, draft),
            ("d" | "decline" | "discard", "") => self.decide(Verdict::Decline, draft),
            ("s" | "skip", "") => self.decide(Verdict::Skip, draft),
            ("q" | "quit", "") => Ok(Next::Quit),
            ("r" | "revise", "") if unsent_notes(draft).is_empty() => {
                bail!("write the correction after it: r <text>")
            }
            ("r" | "revise", correction)
                if self.workspace.usual_recipient(draft.id)? == Recipient::Author =>
            {
                let sent = self.workspace.send_back(&Seen::of(draft), correction)?;
                self.console.say(present::sent_to_author(&sent))?;
                Ok(Next::Show(draft.id))
            }
            ("r" | "revise", correction) => {
                ai::while_the_model_works(|cancel| {
                    self.workspace
                        .revise(&Seen::of(draft), correction.trim(), cancel)
                })?;
                Ok(Next::Show(draft.id))
            }
            ("e" | "edit", "") => {
                edit::run(self.workspace, self.console, draft.id, edit::Resume::Ask)?;
                Ok(Next::Show(draft.id))
            }
            ("u" | "undo", "") => Ok(Next::Show(self.undo()?.unwrap_or(draft.id))),
            _ => bail!("that is not one of: {HINT}"),
        }
    }

    fn decide(&mut self, verdict: Verdict, draft: &Draft) -> Result<Next> {
        let result = self.workspace.decide_one(verdict, &Seen::of(draft))?;
        let decided = verdict::ask_for_consent(self.workspace, self.console, result)??;
        self.console.say(format!("{decided}\n"))?;
        self.queue.note_verdict(&decided);
        Ok(Next::Onward)
    }

    /// Gives the draft that came back, if one did.
    fn undo(&mut self) -> Result<Option<Id>> {
        let undo = self.workspace.plan_undo(None)?;
        if let Some(question) = present::ask_to_undo(&undo)
            && !self.console.read_yes(&question)?
        {
            return Ok(None);
        }
        self.workspace.undo(&undo)?;
        self.console.say(format!("{}\n", present::undid(&undo)))?;
        self.reload()?;
        Ok(self.queue.note_undo(&undo))
    }
}
