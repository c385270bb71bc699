//! What the front ends share in dealing with the machine: the editor, the clipboard, the terminal, and upkeep in the background.

pub mod clipboard;
pub mod controlling_terminal;
pub mod editor;
pub mod upkeep;
