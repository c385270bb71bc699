//! What Codex's events leave out, and the end of its transcript tells.

use std::{
    fs::File,
    io::{Read, Seek, SeekFrom},
    path::Path,
};

use anyhow::{Result, ensure};
use memchr::memmem;
use serde::Deserialize;

use crate::base::text;

/// A transcript may have gigabytes. This much holds the last answer, in which a plan is written twice.
const TAIL_BYTES: u64 = text::MIB as u64;

/// The end of a transcript. Its first line may be cut, and its last may be unfinished.
pub struct Tail {
    /// Where in the file it starts.
    start: u64,
    bytes: Vec<u8>,
}

#[derive(Deserialize)]
struct Line {
    payload: Completed,
}

#[derive(Deserialize)]
struct Completed {
    turn_id: String,
    item: Item,
}

#[derive(Deserialize)]
#[serde(tag = "type")]
enum Item {
    Plan {
        text: String,
    },
    UserMessage,
    /// What a hook said when it kept the model from stopping.
    HookPrompt,
    #[serde(other)]
    Other,
}

impl Tail {
    pub fn read(path: &Path) -> Result<Self> {
        // Opening a named pipe would wait for ever.
        ensure!(path.is_file(), "the transcript is not a file");
        let mut file = File::open(path)?;
        let length = file.metadata()?.len();
        let start = length.saturating_sub(TAIL_BYTES);
        file.seek(SeekFrom::Start(start))?;
        let mut bytes = Vec::with_capacity((length - start) as usize);
        file.take(length - start).read_to_end(&mut bytes)?;
        Ok(Self { start, bytes })
    }

    /// A place in the file. Codex counts a call's tokens once all the tools that it asked for have ended.
    pub fn end_of_last_model_call(&self) -> Option<u64> {
        let place = memmem::rfind(&self.bytes, br#""type":"token_count""#)?;
        Some(self.start + place as u64)
    }

    /// The plan that the model has given in this turn, since anyone last spoke to it.
    pub fn new_plan(&self, turn: &str) -> Option<String> {
        // Most turns have no plan, and then no line need be parsed.
        memmem::rfind(&self.bytes, br#""type":"Plan""#)?;
        for line in self.bytes.rsplit(|byte| *byte == b'\n') {
            let Ok(Line { payload }) = serde_json::from_slice(line) else {
                continue;
            };
            match payload.item {
                _ if payload.turn_id != turn => return None,
                Item::Plan { text } => return Some(text),
                Item::UserMessage | Item::HookPrompt => return None,
                Item::Other => {}
            }
        }
        None
    }
}
