//! What the front ends share in dealing with the machine: the person's editor, and upkeep in the background.

pub mod editor;
pub mod upkeep;
