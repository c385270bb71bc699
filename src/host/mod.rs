//! What the front ends share in dealing with the machine: the editor, the clipboard, the terminal, opening a screen, and upkeep in the background.

pub mod clipboard;
pub mod controlling_terminal;
pub mod editor;
pub mod screen;
pub mod upkeep;
