//! How a statement's result becomes the type that its signature names.

use std::ffi::CStr;

use crate::pg::{CopiedRow, Db, FromSql, Query, Row, ToSql};

pub trait Outcome {
    fn of(db: &Db, query: &'static Query, values: &[&dyn ToSql]) -> Self;
}

impl Outcome for () {
    fn of(db: &Db, query: &'static Query, values: &[&dyn ToSql]) {
        db.run(query, values);
    }
}

/// How many rows were written.
impl Outcome for u64 {
    fn of(db: &Db, query: &'static Query, values: &[&dyn ToSql]) -> u64 {
        db.run(query, values)
    }
}

/// False also if there is no row.
impl Outcome for bool {
    fn of(db: &Db, query: &'static Query, values: &[&dyn ToSql]) -> bool {
        db.value(query, values) == Some(true)
    }
}

impl<T: FromRow> Outcome for Vec<T> {
    fn of(db: &Db, query: &'static Query, values: &[&dyn ToSql]) -> Vec<T> {
        db.all(query, values, T::from_row)
    }
}

/// The first row. A single value that is NULL counts as none.
impl<T: FromRow> Outcome for Option<T> {
    fn of(db: &Db, query: &'static Query, values: &[&dyn ToSql]) -> Option<T> {
        db.first(query, values, T::unless_null).flatten()
    }
}

/// A single value comes from one column. Anything larger finds its own columns by name, wherever it is nested.
pub trait FromRow: Sized {
    fn from_row(row: &Row) -> Self;

    fn from_column(row: &Row, _: &CStr) -> Self {
        Self::from_row(row)
    }

    fn from_position(row: &Row, _: usize) -> Self {
        Self::from_row(row)
    }

    fn unless_null(row: &Row) -> Option<Self> {
        Some(Self::from_row(row))
    }
}

impl<T: FromSql> FromRow for T {
    fn from_row(row: &Row) -> T {
        row.at(0)
    }

    fn from_column(row: &Row, name: &CStr) -> T {
        row.get(name)
    }

    fn from_position(row: &Row, position: usize) -> T {
        row.at(position)
    }

    fn unless_null(row: &Row) -> Option<T> {
        row.at(0)
    }
}

impl FromRow for CopiedRow {
    fn from_row(row: &Row) -> CopiedRow {
        row.copy()
    }
}

macro_rules! tuples {
    ($(($($type:ident $position:literal),*)),*) => {$(
        impl<$($type: FromRow),*> FromRow for ($($type,)*) {
            fn from_row(row: &Row) -> Self {
                ($($type::from_position(row, $position),)*)
            }
        }
    )*};
}

tuples!((A 0, B 1), (A 0, B 1, C 2), (A 0, B 1, C 2, D 3));

/// Reads each field of a struct from the column of its name, or from the one given after `=`.
macro_rules! columns {
    ($name:ident { $($field:ident $(= $column:ident)?),* $(,)? }) => {
        impl $crate::store::row::FromRow for $name {
            fn from_row(row: &$crate::pg::Row) -> Self {
                $name { $($field: $crate::store::row::FromRow::from_column(row, $crate::store::row::columns!(@name $field $($column)?))),* }
            }
        }
    };
    (@name $field:ident $column:ident) => {
        $crate::store::row::columns!(@name $column)
    };
    (@name $column:ident) => {
        const { $crate::store::row::c_name(concat!(stringify!($column), "\0")) }
    };
}
pub(super) use columns;

/// Declares structs that are read in that way.
macro_rules! rows {
    ($($(#[$doc:meta])* pub struct $name:ident {
        $($(#[$note:meta])* $field:ident: $type:ty $(= $column:ident)?),* $(,)?
    })*) => {$(
        $(#[$doc])*
        pub struct $name { $($(#[$note])* pub $field: $type),* }

        $crate::store::row::columns!($name { $($field $(= $column)?),* });
    )*};
}
pub(super) use rows;

pub const fn c_name(name: &'static str) -> &'static CStr {
    match CStr::from_bytes_with_nul(name.as_bytes()) {
        Ok(name) => name,
        Err(_) => panic!("a column's name ends in one NUL"),
    }
}
