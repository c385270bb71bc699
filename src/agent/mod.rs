//! What agents talk to: one table of tools, served to pi through a bridge and to others over MCP, and the hooks.

pub mod bridge;
pub mod hook;
pub mod install;
pub mod mcp;
mod news;
pub mod old_extensions;
mod plan;
mod slash;
mod tools;
