//! The database file: making it, opening it and bringing its schema up to date.

use std::{
    fs::{self, DirBuilder, File, Permissions},
    os::unix::{
        ffi::OsStrExt,
        fs::{DirBuilderExt, PermissionsExt},
    },
    path::Path,
    thread,
    time::Duration,
};

use anyhow::{Result, bail, ensure};
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::{Connection, ErrorCode, config::DbConfig, ffi};
use rusqlite_migration::{M, Migrations};

use super::{FILE_NAME, has_code};

const MIGRATIONS: &[M<'static>] = &[
    M::up(include_str!("../../assets/migrations/001-store.sql")),
    M::up(include_str!("../../assets/migrations/002-review.sql")),
    M::up(include_str!("../../assets/migrations/003-recorded.sql")),
    M::up(include_str!("../../assets/migrations/004-library.sql")),
    M::up(include_str!("../../assets/migrations/005-notes.sql")),
    M::up(include_str!("../../assets/migrations/006-gates.sql")),
    M::up(include_str!("../../assets/migrations/007-authors.sql")),
    M::up(include_str!("../../assets/migrations/008-rules.sql")),
];
/// A writer asks for the lock every millisecond, for about a minute.
const LOCK_ATTEMPTS: i32 = 55_000;
/// Long enough for another process to finish an ordinary write.
const SHORT_WAIT: Duration = Duration::from_millis(50);

pub fn connect(folder: &Path) -> Result<Connection> {
    let path = folder.join(FILE_NAME);
    if !path.exists() {
        create(folder, &path)?;
    }
    // A store gets its name only when it is whole, so an empty one was cut. SQLite would start it afresh.
    if path.metadata()?.len() == 0 {
        let code = ffi::Error::new(ffi::SQLITE_NOTADB);
        bail!(rusqlite::Error::SqliteFailure(
            code,
            Some("the file is empty".into())
        ));
    }
    let (mut connection, version) = match open(&path) {
        Ok(opened) => opened,
        // In a read-only folder there is no room for the log's files. With no log to miss, the file can be read as it is.
        Err(error) if is_read_only(&error) && !path.with_extension("db-wal").exists() => {
            let address = percent_encode(path.as_os_str().as_bytes(), NON_ALPHANUMERIC);
            open(Path::new(&format!("file:{address}?immutable=1")))?
        }
        Err(error) => return Err(error),
    };
    ensure!(
        version <= MIGRATIONS.len(),
        "a newer version of drafts-tui wrote it; upgrade drafts-tui to open it"
    );
    connection.execute_batch("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON")?;
    connection.execute_batch("PRAGMA temp_store = MEMORY; PRAGMA journal_size_limit = 8388608")?;
    if version == MIGRATIONS.len() {
        return Ok(connection);
    }
    let one_at_a_time = File::open(folder)?;
    one_at_a_time.lock()?;
    match migrate(&mut connection) {
        Ok(()) => Ok(connection),
        Err(error) if is_read_only(&error) => migrated_copy(&connection),
        Err(error) => Err(error),
    }
}

/// None if there is no store yet, or if it would first have to be upgraded.
pub fn connect_without_waiting(folder: &Path) -> Result<Option<Connection>> {
    let path = folder.join(FILE_NAME);
    if !path.exists() {
        return Ok(None);
    }
    let connection = open_with_fixed_plans(&path)?;
    connection.busy_timeout(SHORT_WAIT)?;
    let version: usize = connection.query_row("PRAGMA user_version", [], |row| row.get(0))?;
    Ok((version == MIGRATIONS.len()).then_some(connection))
}

fn migrate(connection: &mut Connection) -> Result<()> {
    Ok(Migrations::from_slice(MIGRATIONS).to_latest(connection)?)
}

fn is_read_only(error: &anyhow::Error) -> bool {
    has_code(error, &[ErrorCode::ReadOnly, ErrorCode::CannotOpen])
}

/// An older store that cannot be written is read through a private copy. That refuses writes, which would be lost with it.
fn migrated_copy(original: &Connection) -> Result<Connection> {
    // The name goes when this returns, and the space when the connection closes.
    let path = tempfile::NamedTempFile::new()?.into_temp_path();
    original.execute("VACUUM INTO ?", [path.to_string_lossy()])?;
    let mut copy = Connection::open(&path)?;
    copy.execute_batch("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")?;
    migrate(&mut copy)?;
    copy.execute_batch("PRAGMA query_only = ON; PRAGMA temp_store = MEMORY")?;
    Ok(copy)
}

/// Gives the connection and the version of its schema.
fn open(path: &Path) -> Result<(Connection, usize)> {
    let mut connection = open_with_fixed_plans(path)?;
    connection.busy_handler(Some(|attempts| {
        thread::sleep(Duration::from_millis(1));
        attempts < LOCK_ATTEMPTS
    }))?;
    let version = connection.query_row("PRAGMA user_version", [], |row| row.get(0))?;
    Ok((connection, version))
}

/// SQLite would otherwise compile a statement again whenever a new value is bound to it.
fn open_with_fixed_plans(path: &Path) -> Result<Connection> {
    let connection = Connection::open(path)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    Ok(connection)
}

fn create(folder: &Path, path: &Path) -> Result<()> {
    DirBuilder::new()
        .recursive(true)
        .mode(0o700)
        .create(folder)?;
    // A folder that was made for us by hand becomes private too. One with other things in it is left alone.
    let mut entries = folder.read_dir()?.flatten();
    if entries.all(|entry| entry.file_name() == "config.toml") {
        let _ = fs::set_permissions(folder, Permissions::from_mode(0o700));
    }
    // It is private, and SQLite gives its side files the same mode.
    let new = tempfile::NamedTempFile::new_in(folder)?.into_temp_path();
    let mut connection = Connection::open(&new)?;
    connection.execute_batch("PRAGMA page_size = 8192")?;
    migrate(&mut connection)?;
    connection.execute_batch("PRAGMA journal_mode = WAL")?;
    connection.close().map_err(|(_, error)| error)?;
    // Another process may have been quicker.
    if let Err(failure) = new.persist_noclobber(path) {
        ensure!(path.exists(), failure.error);
    }
    Ok(File::open(folder)?.sync_all()?)
}
