//! Asking the terminal for the person's attention: with a desktop notification where it has those, or else with the bell.

use crate::base::{origin::variable, text};

const TITLE: &str = env!("CARGO_PKG_NAME");
const BELL: &str = "\x07";
const LONGEST_TEXT: usize = 120;

/// The numbers of the escape sequences by which terminals take a notification.
#[derive(Clone, Copy)]
enum Protocol {
    Osc9,
    Osc99,
    Osc777,
}

/// Variables that a terminal sets. Unlike `TERM`, they are still there inside tmux.
const BY_VARIABLE: [(&str, Protocol); 4] = [
    ("KITTY_WINDOW_ID", Protocol::Osc99),
    ("GHOSTTY_RESOURCES_DIR", Protocol::Osc777),
    ("WEZTERM_PANE", Protocol::Osc777),
    ("ITERM_SESSION_ID", Protocol::Osc9),
];

/// Parts of `TERM` or `LC_TERMINAL`, which also come through SSH.
const BY_NAME: [(&str, Protocol); 6] = [
    ("kitty", Protocol::Osc99),
    ("ghostty", Protocol::Osc777),
    ("wezterm", Protocol::Osc777),
    ("foot", Protocol::Osc777),
    ("rxvt", Protocol::Osc777),
    ("iTerm2", Protocol::Osc9),
];

/// What to write to the terminal.
pub fn sequence(message: &str) -> String {
    sequence_for(message, variable)
}

fn sequence_for(message: &str, lookup: impl Fn(&str) -> Option<String>) -> String {
    let Some(protocol) = protocol_of(&lookup) else {
        return BELL.to_owned();
    };
    // Clipping leaves no control character, and a semicolon would start another parameter.
    let message = text::clip(message, LONGEST_TEXT).replace(';', ",");
    let sequence = match protocol {
        Protocol::Osc9 => format!("\x1b]9;{TITLE}: {message}\x07"),
        Protocol::Osc99 => format!("\x1b]99;;{TITLE}: {message}\x1b\\"),
        Protocol::Osc777 => format!("\x1b]777;notify;{TITLE};{message}\x07"),
    };
    if lookup("TMUX").is_none() {
        return sequence;
    }
    // tmux passes it on only with `allow-passthrough`. The bell marks the window either way.
    let escaped = sequence.replace('\x1b', "\x1b\x1b");
    format!("\x1bPtmux;{escaped}\x1b\\{BELL}")
}

fn protocol_of(lookup: impl Fn(&str) -> Option<String>) -> Option<Protocol> {
    for name in ["TERM", "LC_TERMINAL"].into_iter().filter_map(&lookup) {
        for (part, protocol) in BY_NAME {
            if name.contains(part) {
                return Some(protocol);
            }
        }
    }
    for (variable, protocol) in BY_VARIABLE {
        if lookup(variable).is_some() {
            return Some(protocol);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::sequence_for;

    fn in_terminal(variables: &[(&str, &str)], message: &str) -> String {
        sequence_for(message, |wanted| {
            let (_, value) = variables.iter().find(|(name, _)| *name == wanted)?;
            Some((*value).to_owned())
        })
    }

    #[test]
    fn each_terminal_gets_its_own_sequence() {
        let sequence = |variables| in_terminal(variables, "Jam");
        assert_eq!(sequence(&[("TERM", "xterm")]), "\x07");
        assert_eq!(
            sequence(&[("TERM", "xterm-kitty")]),
            "\x1b]99;;drafts-tui: Jam\x1b\\"
        );
        assert_eq!(
            sequence(&[("LC_TERMINAL", "iTerm2")]),
            "\x1b]9;drafts-tui: Jam\x07"
        );
        assert_eq!(
            sequence(&[("WEZTERM_PANE", "0"), ("TMUX", "/tmp/tmux")]),
            "\x1bPtmux;\x1b\x1b]777;notify;drafts-tui;Jam\x07\x1b\\\x07"
        );
    }

    #[test]
    fn a_title_cannot_end_the_sequence_or_add_to_it() {
        let title = "a;b\x07\x1b]52;c;eA==\x1b\\\u{9c}\nc";
        let sequence = in_terminal(&[("TERM", "foot")], title);
        let inside = &sequence[1..sequence.len() - 1];
        assert!(!inside.contains(char::is_control), "{sequence:?}");
        assert_eq!(inside.matches(';').count(), 3);
    }
}
