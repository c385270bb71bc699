//! Every style on the screen. Colours come from the terminal's own palette, so light and dark themes both read well,
//! and each meaning also has a symbol or an attribute.

use ratatui::style::{Color, Style};

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dim();
pub const ACCENT: Style = Style::new().fg(Color::Cyan);
pub const HEADING: Style = ACCENT.bold();
pub const KEY: Style = ACCENT.bold();
pub const SELECTED: Style = Style::new().reversed();
pub const GOOD: Style = Style::new().fg(Color::Green);
pub const BAD: Style = Style::new().fg(Color::Red);
pub const WARNING: Style = Style::new().fg(Color::Magenta).bold();
pub const ADDED: Style = GOOD.underlined();
pub const REMOVED: Style = BAD.crossed_out();
pub const MATCH: Style = Style::new().fg(Color::Magenta).bold().underlined();
pub const CURRENT_MATCH: Style = MATCH.reversed();
pub const NOTE: Style = Style::new().fg(Color::Blue).bold();
/// The words that a note is pinned to.
pub const NOTED: Style = Style::new().fg(Color::Blue).underlined();
pub const LINK: Style = Style::new().underlined();
pub const CODE: Style = ACCENT;

/// By the start of a syntax scope's name. The first that fits wins.
pub const SYNTAX: [(&str, Style); 10] = [
    ("comment", FAINT.italic()),
    ("string", GOOD),
    ("constant", BAD),
    ("keyword.operator", PLAIN),
    ("keyword", Style::new().fg(Color::Magenta)),
    ("storage", Style::new().fg(Color::Magenta)),
    ("entity.name", ACCENT.bold()),
    ("support", ACCENT),
    ("markup.inserted", GOOD),
    ("markup.deleted", BAD),
];

/// Stands before a draft or an item that is marked. No state of any kind has this symbol.
pub const MARKED: &str = "*";

pub const SPINNER: [&str; 10] = ["⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"];
