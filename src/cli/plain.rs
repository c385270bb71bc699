//! The review loop in lines, for a pipe, a screen reader or a very plain terminal.

use anyhow::{Result, bail};

use super::{console::Console, library};
use crate::{
    base::{id::Id, process::Cancel},
    review::{Concern, Consent, Desk, Queue, Seen, Verdict, card::Record},
    store::{self, Draft},
    tui,
};

const HINT: &str = "a accept  r <text> revise  d decline  s skip  q quit  e edit  u undo";

enum Next {
    /// Show this draft.
    Draft(Id),
    /// The draft has its verdict.
    Onward,
    Quit,
}

pub fn review(desk: &Desk, console: &mut Console, session: Option<i64>) -> Result<()> {
    let mut queue = Queue {
        sessions: desk.sessions(session)?,
        ..Queue::default()
    };
    let mut current = queue.start(desk.stopped_at(), &desk.here.project);
    if current.is_none() {
        return console.say(queue.farewell(None));
    }
    if session.is_some() {
        tui::discard_typeahead();
    }
    while let Some(id) = current {
        let draft = desk.store.existing_draft(id)?;
        let next = if draft.is_pending() {
            offer(desk, console, &draft, &mut queue)?
        } else {
            Next::Onward
        };
        queue.sessions = desk.sessions(session)?;
        current = match next {
            // What was typed during a model call or an edit was not meant for its result. A pipe is left alone.
            Next::Draft(id) => {
                tui::discard_typeahead();
                Some(id)
            }
            Next::Quit => {
                desk.stop_at(Some(id))?;
                return console.say(queue.farewell(None));
            }
            Next::Onward => {
                match queue.next_in_session(draft.session_id, id, draft.standing.skipped) {
                    Some(next) => Some(next),
                    None => console
                        .say(format!("{}\n", queue.farewell(Some(draft.session_id))))
                        .map(|()| queue.next_session())?,
                }
            }
        };
    }
    desk.stop_at(None)
}

fn offer(desk: &Desk, console: &mut Console, draft: &Draft, queue: &mut Queue) -> Result<Next> {
    let card = library::card(desk, Record::Draft(draft.clone()), None)?;
    console.say(format!("{}\n{HINT}", card.to_string().trim_end()))?;
    let Some(line) = console.read_line("> ")? else {
        return Ok(Next::Quit);
    };
    let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((&line, ""));
    let mut seen = Seen::at(draft.id, draft.standing.revision);
    let mut act = || -> Result<Next> {
        let verdict = match (word.to_lowercase().as_str(), rest) {
            ("a" | "accept", "") => Verdict::Accept,
            ("d" | "decline" | "discard", "") => Verdict::Decline,
            ("s" | "skip", "") => Verdict::Skip,
            ("q" | "quit", "") => return Ok(Next::Quit),
            ("r" | "revise", "") => bail!("write the correction after it: r <text>"),
            ("r" | "revise", _) => {
                return desk
                    .revise(seen, rest.trim(), &Cancel::default())
                    .map(|_| Next::Draft(draft.id));
            }
            ("e" | "edit", "") => {
                return library::edit(desk, console, draft.id, false)
                    .map(|()| Next::Draft(draft.id));
            }
            ("u" | "undo", "") => {
                return Ok(Next::Draft(undo(desk, console, queue)?.unwrap_or(draft.id)));
            }
            _ => bail!("that is not one of: {HINT}"),
        };
        if let (Verdict::Accept, Some(Concern::Ask(why, target))) = (verdict, &card.concern) {
            if !console.read_yes(&format!("{why}. Apply it anyway?"))? {
                bail!("{} was not accepted: {why}", draft.id);
            }
            seen.consent = Consent::To(*target);
        }
        console.say(format!("{}\n", desk.decide(verdict, &[seen])?.remove(0)?))?;
        queue
            .passed
            .extend((verdict == Verdict::Skip).then_some(draft.id));
        Ok(Next::Onward)
    };
    act().or_else(|error| {
        console.note(format!("error: {}\n", store::explain(&error)));
        Ok(Next::Draft(draft.id))
    })
}

/// Gives the draft that came back, if one did.
fn undo(desk: &Desk, console: &mut Console, queue: &mut Queue) -> Result<Option<Id>> {
    let undo = desk.plan_undo(None)?;
    if let Some(question) = &undo.question
        && !console.read_yes(question)?
    {
        return Ok(None);
    }
    console.say(format!("{}\n", desk.undo(&undo)?))?;
    queue.passed.retain(|id| !undo.ids.contains(id));
    let pending = desk.store.pending_ids()?;
    Ok(undo.ids.into_iter().find(|id| pending.contains(id)))
}
