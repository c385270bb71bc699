//! Tells a key that was pressed on purpose from one that was pasted, held down, or typed after Enter had sent the text.
//!
//! Most terminals say nothing but the character, so this goes by the time between keys. The first key of a paste and
//! the first repeat of a held key look like any other until the next one comes. Each [`Keystroke`] therefore says how
//! long to wait for that next key before acting on it.

use std::time::{Duration, Instant};

use crossterm::event::{KeyCode, KeyEvent, KeyEventKind, KeyModifiers};

/// No hand presses two keys this close together on purpose, and no keyboard repeats this fast.
pub const PASTE_GAP: Duration = Duration::from_millis(15);
/// A long paste arrives in pieces, with up to this much between them.
pub const PAUSE_IN_PASTE: Duration = Duration::from_millis(100);
/// Nor does a hand keep up this pace for this many different keys, though a paste over a slow line may.
const QUICK_GAP: Duration = Duration::from_millis(35);
const LONGEST_QUICK_RUN: usize = 3;
/// Every verdict waits this long for the rest of a paste, so it has to be short.
const LOOK_AHEAD: Duration = Duration::from_millis(1);

/// Keyboards repeat every 25 to 100 ms. The rest is room for delays on the way.
const REPEAT_GAP: Duration = Duration::from_millis(130);
/// Once a key is known to be held, a longer delay is put down to the line too.
const PAUSE_IN_REPEATS: Duration = Duration::from_millis(200);
/// Keyboards start repeating after 200 to 700 ms.
const EARLIEST_FIRST_REPEAT: Duration = Duration::from_millis(175);
const LATEST_FIRST_REPEAT: Duration = Duration::from_millis(800);

/// Typing that runs on after Enter ends with a pause this long.
const RUN_ON_PAUSE: Duration = Duration::from_millis(600);
/// A person who has moved to a hit or a block since is no longer typing, and needs only this pause.
const PAUSE_AFTER_MOVE: Duration = Duration::from_millis(300);

/// A screen that comes up unasked may do so in the middle of a sentence, and it takes a moment to notice.
const PAUSE_AFTER_INTERRUPTION: Duration = Duration::from_millis(1500);

/// Why a key may not have been meant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Doubt {
    /// `since` is when the paste's first key came.
    Pasted {
        since: Instant,
    },
    Held,
    RanOn(TextEnd),
}

/// Why there is no text field for what is typed next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TextEnd {
    /// Enter sent the text, though the person may have meant to start a new line.
    Sent,
    /// Enter ended a search, a filter or a note, and the person may well go straight on.
    Query,
    /// The key that would have opened one was refused.
    NeverOpened,
    /// This screen has come up by itself, over the window in which the person may be typing.
    Interrupted,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Keystroke {
    pub key: KeyEvent,
    pub at: Instant,
    pub doubt: Option<Doubt>,
    /// If no other key has come by then, this one stands as it is.
    pub certain_at: Instant,
    /// The next key of a paste came right behind it.
    pub has_follower: bool,
    may_be_first_repeat: bool,
}

pub struct KeyWatch {
    started_at: Instant,
    last: Option<Keystroke>,
    /// The terminal has reported that the last key was let go. Only the enhanced keyboard protocol does that.
    was_released: bool,
    run_on: Option<TextEnd>,
    /// The last key moved a selection or a cursor.
    has_moved: bool,
    quick_run: Option<QuickRun>,
}

/// Keys that came close behind one another, outside any text field.
#[derive(Clone, Copy)]
struct QuickRun {
    since: Instant,
    different_keys: usize,
}

impl KeyWatch {
    pub fn new(started_at: Instant) -> Self {
        Self {
            started_at,
            last: None,
            was_released: false,
            run_on: None,
            has_moved: false,
            quick_run: None,
        }
    }

    /// Judges the next key. A release is only noted.
    pub fn observe(&mut self, key: KeyEvent, at: Instant) -> Option<Keystroke> {
        if key.kind == KeyEventKind::Release {
            self.was_released |= self.last.is_some_and(|last| is_same_key(last.key, key));
            return None;
        }
        let mut stroke = Keystroke::at(at, key, None);
        let since = self.last.map_or(self.started_at, |last| last.at);
        if self.ends_run_on(&stroke, at.saturating_duration_since(since)) {
            self.run_on = None;
        }
        if let Some(last) = self.last {
            self.judge(&mut stroke, &last);
        } else if key.kind == KeyEventKind::Repeat {
            stroke.doubt = Some(Doubt::Held);
        } else if at < self.started_at + LATEST_FIRST_REPEAT {
            // The key may have been held since the screen before this one, as in a loop of gates.
            stroke.may_be_first_repeat = true;
            stroke.certain_at = at + REPEAT_GAP;
        }
        self.last = Some(stroke);
        self.has_moved = false;
        self.was_released = false;
        Some(stroke)
    }

    fn judge(&mut self, stroke: &mut Keystroke, last: &Keystroke) {
        let gap = stroke.at.saturating_duration_since(last.at);
        let quick_run_start = self.extend_quick_run(stroke, last, gap);
        let is_still_down = is_same_key(last.key, stroke.key) && !self.was_released;
        let repeat_gap = match last.doubt {
            Some(Doubt::Held) => PAUSE_IN_REPEATS,
            _ => REPEAT_GAP,
        };
        let paste_start = match last.doubt {
            _ if !stroke.is_text() => None,
            Some(Doubt::Pasted { since }) if gap < PAUSE_IN_PASTE => Some(since),
            _ if gap < PASTE_GAP => Some(last.at),
            _ => quick_run_start,
        };

        if stroke.key.kind == KeyEventKind::Repeat {
            stroke.doubt = Some(Doubt::Held);
        } else if let Some(since) = paste_start {
            stroke.doubt = Some(Doubt::Pasted { since });
            stroke.certain_at = stroke.at + PASTE_GAP;
        } else if let Some(end) = self.run_on {
            stroke.doubt = Some(Doubt::RanOn(end));
        } else if is_still_down && gap <= repeat_gap {
            stroke.doubt = Some(Doubt::Held);
        } else if is_still_down && (EARLIEST_FIRST_REPEAT..=LATEST_FIRST_REPEAT).contains(&gap) {
            stroke.may_be_first_repeat = true;
            stroke.certain_at = stroke.at + REPEAT_GAP;
        }
    }

    /// Keys that edit a text, such as Ctrl-W and the arrows, are part of the typing.
    fn ends_run_on(&self, stroke: &Keystroke, gap: Duration) -> bool {
        let key = stroke.key;
        let is_ctrl_c = key.code == KeyCode::Char('c') && key.modifiers == KeyModifiers::CONTROL;
        let pause = match self.run_on {
            Some(TextEnd::Interrupted) => PAUSE_AFTER_INTERRUPTION,
            _ => RUN_ON_PAUSE,
        };
        if gap >= pause || key.code == KeyCode::Esc || is_ctrl_c {
            return true;
        }
        let is_vertical_move = matches!(key.code, KeyCode::Up | KeyCode::Down);
        self.run_on == Some(TextEnd::Query)
            && (is_vertical_move || (self.has_moved && gap >= PAUSE_AFTER_MOVE))
    }

    /// Gives the start of the run, once it is too long to have been typed.
    fn extend_quick_run(
        &mut self,
        stroke: &Keystroke,
        last: &Keystroke,
        gap: Duration,
    ) -> Option<Instant> {
        if gap >= QUICK_GAP || !stroke.is_text() {
            self.quick_run = None;
            return None;
        }
        let run = self.quick_run.get_or_insert(QuickRun {
            since: last.at,
            different_keys: 1,
        });
        if !is_same_key(last.key, stroke.key) {
            run.different_keys += 1;
        }
        (run.different_keys > LONGEST_QUICK_RUN).then_some(run.since)
    }

    /// What is typed next may have been meant for a text field that is not there.
    pub fn expect_run_on(&mut self, end: TextEnd) {
        self.run_on = Some(end);
    }

    /// Typing that goes into a field is where it was meant to be, however fast it is.
    pub fn note_open_field(&mut self) {
        self.run_on = None;
        self.quick_run = None;
    }

    /// Whether the latest key was still meant for the window that this screen has come up over.
    pub fn is_interrupting(&self) -> bool {
        self.run_on == Some(TextEnd::Interrupted)
    }

    pub fn note_move(&mut self) {
        self.has_moved = true;
    }

    /// When the latest key came.
    pub fn last_key_at(&self) -> Option<Instant> {
        self.last.map(|stroke| stroke.at)
    }
}

impl Keystroke {
    pub fn at(at: Instant, key: KeyEvent, doubt: Option<Doubt>) -> Self {
        Self {
            key,
            at,
            doubt,
            certain_at: at + LOOK_AHEAD,
            has_follower: false,
            may_be_first_repeat: false,
        }
    }

    /// For a key that may be held down without harm, and so need not wait for its next repeat.
    pub fn let_repeat(&mut self) {
        if self.may_be_first_repeat {
            *self = Self::at(self.at, self.key, self.doubt);
        }
    }

    /// Takes in what the key after it shows about it.
    pub fn reconsider(&mut self, next: &Self) {
        match next.doubt {
            Some(Doubt::Pasted { .. }) if self.is_text() => {
                self.doubt = next.doubt;
                self.has_follower = true;
            }
            // A terminal that marks repeats would have marked this one too.
            Some(Doubt::Held)
                if self.may_be_first_repeat && next.key.kind != KeyEventKind::Repeat =>
            {
                self.doubt = next.doubt;
            }
            _ => {}
        }
    }

    /// Whether it could be part of a text, which arrows and Ctrl-C cannot.
    fn is_text(&self) -> bool {
        let is_plain = (self.key.modifiers - KeyModifiers::SHIFT).is_empty();
        match self.key.code {
            // A pasted line feed reads as Ctrl-J.
            KeyCode::Char('j') if self.key.modifiers == KeyModifiers::CONTROL => true,
            KeyCode::Char(_) | KeyCode::Enter | KeyCode::Tab | KeyCode::Backspace => is_plain,
            _ => false,
        }
    }
}

/// Shift may be let go before the letter is, so case is ignored.
fn is_same_key(one: KeyEvent, other: KeyEvent) -> bool {
    match (one.code, other.code) {
        (KeyCode::Char(one), KeyCode::Char(other)) => one.to_lowercase().eq(other.to_lowercase()),
        (one, other) => one == other,
    }
}
