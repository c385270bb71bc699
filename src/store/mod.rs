//! The SQLite store, and the only SQL. Text is redacted on its way in, and every write to an item or a draft is logged.

mod attendance;
mod authors;
mod content;
mod damage;
mod draft_writes;
mod drafts;
mod file;
mod files;
mod gates;
mod identity;
mod item_row;
mod items;
mod log;
mod merge;
mod missing;
mod notes;
mod outbox;
mod past;
mod plans;
mod queue;
mod rows;
mod rules;
mod runs;
mod unsent;
mod upkeep;

use std::{
    cell::{Cell, OnceCell, RefCell},
    collections::BTreeSet,
    fs::{File, OpenOptions},
    ops::Deref,
    os::unix::fs::OpenOptionsExt,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use jiff::Timestamp;
use rusqlite::{
    Connection, ErrorCode, OptionalExtension, Params, Row, Transaction, TransactionBehavior,
    types::FromSql,
};

pub use self::{
    attendance::{Attendance, Attending},
    authors::{AuthorSession, DeclinedSummary, ReviewState, SendBack, SendBackId, Untold},
    content::{Content, Digest},
    damage::Damage,
    drafts::{
        Author, Base, Draft, DraftState, NewDraft, NewRevision, NewSession, Revision, Status,
    },
    files::{FileLink, FileState},
    gates::GateTerms,
    identity::{Fingerprint, Presence},
    item_row::NewItem,
    items::{Bodies, Item},
    log::{Action, Actor, Change, Event, PastItem},
    merge::{Merge, Newcomer},
    missing::{Missing, MissingReason},
    notes::{NewNote, Note, NoteId},
    outbox::{Delivery, Payload, QueuedRecord, RecordingChoice, RedactedText, Thread},
    past::{Deletion, FieldValue, Replaced, ValueHash},
    plans::{Plan, PlanVersion},
    queue::{DraftSummary, Place, ReviewSession},
    rows::redacted_origin,
    rules::{ProjectRule, RULE_LIMIT, Rule},
    runs::Run,
    unsent::{OpenCorrection, Progress, UnsavedEdit, Unsent, UnsentText},
    upkeep::{Stats, Upkeep},
};
use crate::base::{id::Id, time};

pub const FILE_NAME: &str = "drafts.db";

pub struct Store {
    connection: Connection,
    folder: PathBuf,
    wanted_upkeep: RefCell<BTreeSet<Upkeep>>,
    damaged: RefCell<BTreeSet<Id>>,
}

/// One synced transaction. It can read all that the store can.
pub struct Tx<'a> {
    store: &'a Store,
    action: Action<'a>,
    action_id: Cell<Option<i64>>,
    subject: Cell<Option<Id>>,
    uid_prefix: OnceCell<String>,
    pub now: Timestamp,
}

impl Store {
    /// Opens the store in `folder`, making it if there is none.
    pub fn open(folder: &Path) -> Result<Self> {
        let connection = file::connect(folder).with_context(|| cannot_open(folder))?;
        Ok(Self::with_connection(connection, folder))
    }

    /// For work that an agent's turn waits for. It gives up on a lock at once, and never makes or upgrades a store.
    pub fn open_without_waiting(folder: &Path) -> Result<Option<Self>> {
        match file::connect_without_waiting(folder) {
            Ok(connection) => Ok(connection.map(|ready| Self::with_connection(ready, folder))),
            Err(error) if is_busy(&error) => Ok(None),
            Err(error) => Err(error.context(cannot_open(folder))),
        }
    }

    fn with_connection(connection: Connection, folder: &Path) -> Self {
        connection.set_prepared_statement_cache_capacity(128);
        Self {
            connection,
            folder: folder.to_owned(),
            wanted_upkeep: RefCell::default(),
            damaged: RefCell::default(),
        }
    }

    /// For a connection that holds what a person has typed or decided, and so must not give up on saving it.
    pub fn wait_for_locks_without_limit(&mut self) -> Result<()> {
        Ok(self.connection.busy_handler(Some(|_| {
            std::thread::sleep(std::time::Duration::from_millis(1));
            true
        }))?)
    }

    /// For a connection whose writes can be put off: they fail as busy, without even a short wait.
    pub fn never_wait_for_locks(&self) -> Result<()> {
        Ok(self.connection.busy_timeout(std::time::Duration::ZERO)?)
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// A private file beside the database, for processes to lock.
    pub fn lock_file(&self, name: &str) -> Result<File> {
        Ok(OpenOptions::new()
            .create(true)
            .append(true)
            .mode(0o600)
            .open(self.folder.join(name))?)
    }

    /// Runs `work` as one transaction and one action in the log. An error leaves the store as it was.
    pub fn write<T>(&self, action: Action<'_>, work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
        let transaction =
            Transaction::new_unchecked(&self.connection, TransactionBehavior::Immediate)
                .with_context(|| self.cannot_write())?;
        let tx = Tx {
            store: self,
            action,
            action_id: Cell::new(None),
            subject: Cell::new(None),
            uid_prefix: OnceCell::new(),
            now: time::now(),
        };
        let result = work(&tx)?;
        transaction.commit().with_context(|| self.cannot_write())?;
        Ok(result)
    }

    fn cannot_write(&self) -> String {
        format!("cannot write to the store in {}", self.folder.display())
    }

    /// Runs `work` on one snapshot of the store.
    pub fn read<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let is_in_transaction = !self.connection.is_autocommit();
        if is_in_transaction {
            return work();
        }
        let _snapshot = self.connection.unchecked_transaction()?;
        work()
    }

    /// A number that changes whenever another connection commits.
    pub fn outside_version(&self) -> Result<i64> {
        self.value("PRAGMA data_version", [])
    }

    /// The random name of this store, which copies of its folder share.
    pub fn identity(&self) -> Result<String> {
        self.setting("store")?
            .context("the store has lost its identity")
    }

    pub fn setting(&self, name: &str) -> Result<Option<String>> {
        self.one("SELECT value FROM settings WHERE name = ?", [name], |row| {
            row.get(0)
        })
    }

    pub fn set_setting(&self, name: &str, value: &str) -> Result<()> {
        self.execute("REPLACE INTO settings VALUES (?, ?)", [name, value])?;
        Ok(())
    }

    fn execute(&self, sql: &str, params: impl Params) -> Result<usize> {
        self.connection
            .prepare_cached(sql)?
            .execute(params)
            .with_context(|| self.cannot_write())
    }

    fn one<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnOnce(&Row) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        let mut statement = self.connection.prepare_cached(sql)?;
        Ok(statement.query_row(params, read).optional()?)
    }

    /// The one value of a query that always has a row.
    fn value<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<T> {
        let mut statement = self.connection.prepare_cached(sql)?;
        Ok(statement.query_row(params, |row| row.get(0))?)
    }

    fn exists(&self, sql: &str, params: impl Params) -> Result<bool> {
        Ok(self.connection.prepare_cached(sql)?.exists(params)?)
    }

    fn all<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let mut statement = self.connection.prepare_cached(sql)?;
        let rows = statement.query_map(params, read)?;
        Ok(rows.collect::<Result<_, _>>()?)
    }
}

impl Tx<'_> {
    fn insert(&self, sql: &str, params: impl Params) -> Result<i64> {
        self.execute(sql, params)?;
        Ok(self.connection.last_insert_rowid())
    }
}

impl Deref for Tx<'_> {
    type Target = Store;

    fn deref(&self) -> &Store {
        self.store
    }
}

fn cannot_open(folder: &Path) -> String {
    format!("cannot open the store {}", folder.join(FILE_NAME).display())
}

fn has_code(error: &anyhow::Error, wanted: &[ErrorCode]) -> bool {
    let mut codes = error
        .chain()
        .filter_map(|cause| cause.downcast_ref::<rusqlite::Error>()?.sqlite_error_code());
    codes.any(|code| wanted.contains(&code))
}

/// True when the error says that another process kept the write lock.
pub fn is_busy(error: &anyhow::Error) -> bool {
    has_code(error, &[ErrorCode::DatabaseBusy])
}

/// True when the error says that the database file is damaged.
pub fn is_damaged(error: &anyhow::Error) -> bool {
    has_code(
        error,
        &[ErrorCode::DatabaseCorrupt, ErrorCode::NotADatabase],
    )
}

/// True when the store itself failed, as opposed to the input being wrong.
pub fn is_store_failure(error: &anyhow::Error) -> bool {
    error.chain().any(|cause| cause.is::<rusqlite::Error>())
}

/// The causes of an error, without SQLite's bare codes, which only repeat its messages.
pub fn causes(error: &anyhow::Error) -> Vec<String> {
    let causes = error
        .chain()
        .filter(|cause| !cause.is::<rusqlite::ffi::Error>());
    causes.map(ToString::to_string).collect()
}
