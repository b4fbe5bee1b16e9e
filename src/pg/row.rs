//! A row of a query's result, read by column name.

use std::cell::Cell;
use std::ffi::CStr;
use std::slice;

use memory_core::{Code, Error};
use pgrx::PgTupleDesc;
use pgrx::pg_sys::{self, Datum, Oid};

use super::value::{FromSql, ToSql, fixed, same_type, varlena, with_bytes};

const GUESSES: usize = 251;

pub struct Row {
    description: pg_sys::TupleDesc,
    columns: Vec<*const pg_sys::FormData_pg_attribute>,
    values: Vec<Datum>,
    nulls: Vec<bool>,
    /// Where a name was last found, by its address, since every row is asked for the same names.
    guesses: [Cell<u16>; GUESSES],
}

impl Row {
    /// # Safety
    /// `description` must outlive the row, and a tuple must be loaded before the row is read.
    pub(super) unsafe fn described_by(description: pg_sys::TupleDesc) -> Row {
        // SAFETY: the caller's promise; the wrapper neither copies nor frees the descriptor.
        let wrapper = unsafe { PgTupleDesc::from_pg_unchecked(description) };
        let columns: Vec<_> = wrapper.iter().map(std::ptr::from_ref).collect();
        let (values, nulls) = (vec![Datum::null(); columns.len()], vec![true; columns.len()]);
        Row { description, columns, values, nulls, guesses: [const { Cell::new(0) }; GUESSES] }
    }

    /// # Safety
    /// `tuple` must fit the description, and stay valid while the row is read.
    pub(super) unsafe fn load(&mut self, tuple: pg_sys::HeapTuple) {
        // SAFETY: both arrays have an entry for each column.
        unsafe { pg_sys::heap_deform_tuple(tuple, self.description, self.values.as_mut_ptr(), self.nulls.as_mut_ptr()) }
    }

    pub fn get<T: FromSql>(&self, column: &CStr) -> T {
        self.at(self.position(column))
    }

    /// Lends the bytes of a variable-length column without copying them. NULL reads as empty.
    pub fn bytes<T>(&self, column: &CStr, read: impl FnOnce(&[u8]) -> T) -> T {
        let position = self.position(column);
        assert!(self.column(position).attlen == -1, "{column:?} has a fixed length");
        match self.value(position) {
            // SAFETY: the column is of variable length.
            Some(datum) => unsafe { with_bytes(datum, read) },
            None => read(&[]),
        }
    }

    /// Keeps the row past the end of the `Db`, to be returned as it is.
    pub fn copy(&self) -> CopiedRow {
        let copy = |position| {
            let column = self.column(position);
            // SAFETY: each datum is read as the descriptor says that it is stored.
            let value = self.value(position).map(|datum| unsafe {
                match usize::try_from(column.attlen) {
                    _ if column.attbyval => Copied::Word(datum),
                    Ok(length) => Copied::Fixed(slice::from_raw_parts(datum.cast_mut_ptr(), length).to_vec()),
                    Err(_) => Copied::Variable(with_bytes(datum, <[u8]>::to_vec)),
                }
            });
            CopiedValue { oid: column.atttypid, value }
        };
        CopiedRow((0..self.columns.len()).map(copy).collect())
    }

    pub fn at<T: FromSql>(&self, position: usize) -> T {
        let (oid, name) = (self.column(position).atttypid, || self.name(position).to_string_lossy());
        assert!(same_type(T::OID, oid), "column {} is of type {oid:?}, not {}", name(), std::any::type_name::<T>());
        match self.value(position) {
            // SAFETY: the type was checked just above.
            Some(datum) => unsafe { T::from_datum(datum) }.unwrap_or_else(|error| super::raise(error)),
            None => T::from_null().unwrap_or_else(|| {
                let message = format!("a stored row has no value in column {}, which needs one", name());
                super::raise(Error::new(Code::Damaged, message, "Run mem_check(), or check the file being imported."))
            }),
        }
    }

    /// Of several columns with one name, the first.
    fn position(&self, column: &CStr) -> usize {
        // SAFETY: a name ends with a zero byte.
        let is_named =
            |position: &usize| column == unsafe { CStr::from_ptr(self.column(*position).attname.data.as_ptr()) };
        let guess = &self.guesses[column.as_ptr().addr() % GUESSES];
        let guessed = usize::from(guess.get());
        if guessed < self.columns.len() && is_named(&guessed) {
            return guessed;
        }
        let position = (0..self.columns.len()).find(is_named);
        let position = position.unwrap_or_else(|| panic!("the query has no column {column:?}"));
        guess.set(position as u16);
        position
    }

    fn column(&self, position: usize) -> &pg_sys::FormData_pg_attribute {
        // SAFETY: it points into the descriptor, which outlives the row.
        unsafe { &*self.columns[position] }
    }

    fn name(&self, position: usize) -> &CStr {
        // SAFETY: a name always ends in a NUL.
        unsafe { CStr::from_ptr(self.column(position).attname.data.as_ptr()) }
    }

    fn value(&self, position: usize) -> Option<Datum> {
        (!self.nulls[position]).then(|| self.values[position])
    }
}

pub struct CopiedRow(Vec<CopiedValue>);

struct CopiedValue {
    oid: Oid,
    value: Option<Copied>,
}

enum Copied {
    Word(Datum),
    Fixed(Vec<u8>),
    Variable(Vec<u8>),
}

impl ToSql for CopiedValue {
    fn oid(&self) -> Oid {
        self.oid
    }

    fn datum(&self) -> Option<Datum> {
        self.value.as_ref().map(|value| match value {
            Copied::Word(datum) => *datum,
            Copied::Fixed(bytes) => fixed(bytes),
            Copied::Variable(bytes) => varlena(bytes),
        })
    }
}

impl super::Record for CopiedRow {
    fn columns(&self) -> Vec<&dyn ToSql> {
        self.0.iter().map(|value| value as &dyn ToSql).collect()
    }
}
