//! Small pieces that every layer may use. They know nothing of drafts or items.

pub mod api_keys;
pub mod caller;
pub mod command_line;
pub mod config;
pub mod file;
pub mod id;
pub mod markdown;
pub mod network;
pub mod origin;
pub mod process;
pub mod signals;
pub mod text;
pub mod time;
