//! Conversions between columns and the types that the rest of the program uses.

use jiff::Timestamp;
use rusqlite::{
    Result, Row, ToSql,
    types::{FromSql, FromSqlError, FromSqlResult, ToSqlOutput, ValueRef},
};
use serde::de::{DeserializeOwned, IntoDeserializer, value};

use super::{Actor, Author, Status};
use crate::{
    base::{id::Id, origin::Origin, time},
    kind::{Kind, Op},
    redact,
};

impl ToSql for Id {
    fn to_sql(&self) -> Result<ToSqlOutput<'_>> {
        self.0.to_sql()
    }
}

impl FromSql for Id {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        value.as_i64().map(Self)
    }
}

/// Stores these types under the names that they have in JSON.
macro_rules! stored_by_name {
    ($($type:ty),*) => {$(
        impl ToSql for $type {
            fn to_sql(&self) -> Result<ToSqlOutput<'_>> {
                Ok(self.to_string().into())
            }
        }

        impl FromSql for $type {
            fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
                by_name(value.as_str()?).map_err(FromSqlError::other)
            }
        }
    )*};
}

stored_by_name!(Op, Status, Author, Actor);

impl ToSql for Kind {
    fn to_sql(&self) -> Result<ToSqlOutput<'_>> {
        Ok(self.name.into())
    }
}

impl FromSql for Kind {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        Self::of_draft(value.as_str()?).map_err(|error| FromSqlError::Other(error.into()))
    }
}

fn by_name<T: DeserializeOwned>(name: &str) -> Result<T, value::Error> {
    T::deserialize(name.into_deserializer())
}

pub fn time(row: &Row, column: usize) -> Result<Timestamp> {
    row.get(column).map(time::from_millis)
}

pub fn optional_time(row: &Row, column: usize) -> Result<Option<Timestamp>> {
    Ok(row.get::<_, Option<i64>>(column)?.map(time::from_millis))
}

pub fn json<T: DeserializeOwned>(row: &Row, column: usize) -> Result<T> {
    Ok(serde_json::from_str(row.get_ref(column)?.as_str()?).map_err(FromSqlError::other)?)
}

/// Reads `project, folder, session, session_name, model`.
pub fn origin(row: &Row, first: usize) -> Result<Origin> {
    Ok(Origin {
        project: row.get(first)?,
        folder: row.get(first + 1)?,
        session: row.get(first + 2)?,
        session_name: row.get(first + 3)?,
        model: row.get(first + 4)?,
    })
}

pub fn redacted(text: Option<&str>) -> Option<String> {
    text.map(|text| redact::text(text).into_owned())
}

pub fn redacted_origin(origin: &Origin) -> Origin {
    Origin {
        project: redact::text(&origin.project).into_owned(),
        folder: redact::text(&origin.folder).into_owned(),
        session: redacted(origin.session.as_deref()),
        session_name: redacted(origin.session_name.as_deref()),
        model: redacted(origin.model.as_deref()),
    }
}
