//! Conversions between Rust values and datums. Each side knows its SQL type, and a mismatch is caught, not misread.

use std::ffi::{CStr, CString};
use std::{ptr, slice};

use memory_core::{Error, Json, Result, Time};
use pgrx::pg_sys::{self, Datum, Oid};
use uuid::Uuid;

/// 2000-01-01, PostgreSQL's epoch, in microseconds since 1970.
const EPOCH_MICROS: i64 = 946_684_800_000_000;

pub trait SqlType {
    const OID: Oid;
}

pub trait ToSql {
    /// `InvalidOid` for a type of pgvector's, whose number varies.
    fn oid(&self) -> Oid;
    /// Allocates in the current memory context.
    fn datum(&self) -> Option<Datum>;
}

pub trait FromSql: SqlType + Sized {
    /// # Safety
    /// `datum` must be a valid value of the type `Self::OID`.
    unsafe fn from_datum(datum: Datum) -> Result<Self>;

    fn from_null() -> Option<Self> {
        None
    }
}

pub(super) fn same_type(wanted: Oid, actual: Oid) -> bool {
    wanted == actual || (wanted == Oid::INVALID && actual.to_u32() >= pg_sys::FirstNormalObjectId)
}

/// The part of `ToSql` that differs from type to type.
pub trait Encode: SqlType {
    fn encode(&self) -> Option<Datum>;
}

impl<T: Encode> ToSql for T {
    fn oid(&self) -> Oid {
        T::OID
    }

    fn datum(&self) -> Option<Datum> {
        self.encode()
    }
}

macro_rules! sql_type {
    ($type:ty, $oid:expr, |$value:ident| $encode:expr $(, |$datum:ident| $decode:expr)?) => {
        impl SqlType for $type {
            const OID: Oid = $oid;
        }
        impl Encode for $type {
            fn encode(&self) -> Option<Datum> {
                let $value = self;
                Some($encode)
            }
        }
        $(impl FromSql for $type {
            #[allow(unused_unsafe)]
            unsafe fn from_datum($datum: Datum) -> Result<Self> {
                // SAFETY: the caller promises a datum of this type.
                unsafe { $decode }
            }
        })?
    };
}

sql_type!(bool, pg_sys::BOOLOID, |value| Datum::from(*value), |datum| Ok(datum.value() as u8 != 0));
sql_type!(i16, pg_sys::INT2OID, |value| Datum::from(*value), |datum| Ok(datum.value() as i16));
sql_type!(i32, pg_sys::INT4OID, |value| Datum::from(*value), |datum| Ok(datum.value() as i32));
sql_type!(i64, pg_sys::INT8OID, |value| Datum::from(*value), |datum| Ok(datum.value() as i64));
// Ordinals and positions, which are never negative.
sql_type!(u32, pg_sys::INT4OID, |value| Datum::from(*value), |datum| Ok(datum.value() as u32));
sql_type!(Oid, pg_sys::OIDOID, |value| Datum::from(value.to_u32()), |datum| Ok(Oid::from(datum.value() as u32)));
sql_type!(f32, pg_sys::FLOAT4OID, |value| Datum::from(value.to_bits()));
sql_type!(f64, pg_sys::FLOAT8OID, |value| Datum::from(value.to_bits()), |datum| Ok(f64::from_bits(
    datum.value() as u64
)));
sql_type!(str, pg_sys::TEXTOID, |value| varlena(value.as_bytes()));
sql_type!(String, pg_sys::TEXTOID, |value| varlena(value.as_bytes()), |datum| Ok(with_bytes(datum, |bytes| {
    String::from_utf8_lossy(bytes).into_owned()
})));
sql_type!([u8], pg_sys::BYTEAOID, |value| varlena(value));
sql_type!(Vec<u8>, pg_sys::BYTEAOID, |value| varlena(value), |datum| Ok(with_bytes(datum, <[u8]>::to_vec)));
sql_type!(Uuid, pg_sys::UUIDOID, |value| fixed(value.as_bytes()), |datum| Ok(Uuid::from_bytes(
    datum.cast_mut_ptr::<[u8; 16]>().read()
)));
sql_type!(Time, pg_sys::TIMESTAMPTZOID, |value| Datum::from(value.timestamp_micros() - EPOCH_MICROS), |datum| {
    time_from_server(datum.value() as i64)
});
sql_type!(Json, pg_sys::JSONBOID, |value| jsonb_from_text(value.text()), |datum| Ok(jsonb_to_text(datum)));

pub struct Regclass(pub Oid);

sql_type!(Regclass, pg_sys::REGCLASSOID, |value| Datum::from(value.0.to_u32()), |datum| Oid::from_datum(datum)
    .map(Regclass));

pub struct Regrole(pub Oid);

sql_type!(Regrole, pg_sys::REGROLEOID, |value| Datum::from(value.0.to_u32()), |datum| Oid::from_datum(datum)
    .map(Regrole));

/// A pgvector `vector`, as an argument or a result. To store one, pass a `Vec<f32>` and let it be cast.
pub struct Vector(pub Vec<f32>);

const VECTOR_HEADER: usize = 4;

sql_type!(
    Vector,
    Oid::INVALID,
    |value| {
        let header = [(value.0.len() as i16).to_ne_bytes(), [0; 2]].concat();
        varlena(&header.into_iter().chain(value.0.iter().flat_map(|x| x.to_ne_bytes())).collect::<Vec<_>>())
    },
    |datum| Ok(with_bytes(datum, |bytes| {
        Vector(bytes[VECTOR_HEADER..].as_chunks().0.iter().map(|x| f32::from_ne_bytes(*x)).collect())
    }))
);

macro_rules! sql_array {
    ($element:ty, $oid:expr $(, $decode:ident)?) => {
        sql_type!([$element], $oid, |value| array(value));
        sql_type!(Vec<$element>, $oid, |value| array(value) $(, |datum| $decode(datum))?);
    };
}

sql_array!(u32, pg_sys::INT4ARRAYOID, elements);
sql_array!(i64, pg_sys::INT8ARRAYOID, elements);
sql_array!(f32, pg_sys::FLOAT4ARRAYOID);
sql_array!(f64, pg_sys::FLOAT8ARRAYOID, elements);
sql_array!(String, pg_sys::TEXTARRAYOID, elements);
sql_array!(Json, pg_sys::JSONBARRAYOID, elements);
sql_array!(Time, pg_sys::TIMESTAMPTZARRAYOID, elements);
sql_array!(Uuid, pg_sys::UUIDARRAYOID, elements);

/// Stores the enums of `memory_core` by name.
macro_rules! sql_names {
    ($($type:ty),*) => {
        $(sql_type!($type, pg_sys::TEXTOID, |value| varlena(value.name().as_bytes()), |datum| {
            with_bytes(datum, |bytes| String::from_utf8_lossy(bytes).parse())
        });)*
    };
}

sql_names!(
    memory_core::Access,
    memory_core::ForgetCause,
    memory_core::Importance,
    memory_core::Kind,
    memory_core::Mode,
    memory_core::OnConflict,
    memory_core::Origin,
    memory_core::chain::Relation,
    memory_core::Role
);

impl<T: SqlType + ?Sized> SqlType for &T {
    const OID: Oid = T::OID;
}

impl<T: Encode + ?Sized> Encode for &T {
    fn encode(&self) -> Option<Datum> {
        T::encode(self)
    }
}

impl<T: SqlType> SqlType for Option<T> {
    const OID: Oid = T::OID;
}

impl<T: Encode> Encode for Option<T> {
    fn encode(&self) -> Option<Datum> {
        self.as_ref().and_then(T::encode)
    }
}

impl<T: FromSql> FromSql for Option<T> {
    unsafe fn from_datum(datum: Datum) -> Result<Self> {
        // SAFETY: the caller's promise is about the same type.
        unsafe { T::from_datum(datum).map(Some) }
    }

    fn from_null() -> Option<Self> {
        Some(None)
    }
}

pub(super) fn time_from_server(micros: i64) -> Result<Time> {
    micros.checked_add(EPOCH_MICROS).and_then(Time::from_timestamp_micros).ok_or_else(|| {
        Error::invalid("a timestamp is infinite or out of range", "Give a time between the years 1 and 9999.")
    })
}

pub(super) fn c_text(text: impl Into<Vec<u8>>) -> CString {
    CString::new(text).expect("text from the server holds no NUL")
}

pub(super) fn fixed(bytes: &[u8]) -> Datum {
    // SAFETY: the new allocation is as long as the copy.
    unsafe {
        let copy = pg_sys::palloc(bytes.len()).cast::<u8>();
        copy.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
        Datum::from(copy)
    }
}

pub(super) fn varlena(bytes: &[u8]) -> Datum {
    Datum::from(pgrx::rust_byte_slice_to_bytea(bytes).into_pg())
}

/// # Safety
/// `datum` must be a valid variable-length value.
pub(super) unsafe fn with_bytes<T>(datum: Datum, read: impl FnOnce(&[u8]) -> T) -> T {
    // SAFETY: detoasting gives a plain value, which is freed only if it is our own copy, and after its last use.
    unsafe {
        let stored = datum.cast_mut_ptr();
        let is_plain = !pgrx::varatt_is_1b_e(stored) && !pgrx::varatt_is_4b_c(stored);
        let plain = if is_plain { stored } else { pg_sys::pg_detoast_datum_packed(stored) };
        let result = read(pgrx::varlena_to_byte_slice(plain));
        if plain != stored {
            pg_sys::pfree(plain.cast());
        }
        result
    }
}

/// Most metadata is `{}`, which is only a header, so it need not go through the server's parser or printer.
const EMPTY_OBJECT: [u8; 4] = pg_sys::JB_FOBJECT.to_ne_bytes();

fn jsonb_from_text(text: &str) -> Datum {
    if text == "{}" {
        return varlena(&EMPTY_OBJECT);
    }
    let text = CString::new(text).expect("JSON text holds no NUL");
    // SAFETY: jsonb_in takes a C string, and keeps no pointer to it.
    unsafe { pg_sys::OidInputFunctionCall(pg_sys::F_JSONB_IN.into(), text.as_ptr().cast_mut(), pg_sys::JSONBOID, -1) }
}

/// # Safety
/// `datum` must be a valid jsonb.
unsafe fn jsonb_to_text(datum: Datum) -> Json {
    // SAFETY: jsonb_out returns a fresh C string.
    unsafe {
        if pgrx::varsize_any_exhdr(datum.cast_mut_ptr()) == EMPTY_OBJECT.len()
            && with_bytes(datum, |bytes| bytes == EMPTY_OBJECT)
        {
            return Json::default();
        }
        let text = pg_sys::OidOutputFunctionCall(pg_sys::F_JSONB_OUT.into(), datum);
        let json = Json::trusted(CStr::from_ptr(text).to_string_lossy().into_owned());
        pg_sys::pfree(text.cast());
        json
    }
}

fn layout(element: Oid) -> (i32, bool, std::ffi::c_char) {
    let (mut length, mut by_value, mut align) = (0, false, 0);
    // SAFETY: a catalog lookup that writes to three locals.
    unsafe { pg_sys::get_typlenbyvalalign(element, &mut length, &mut by_value, &mut align) };
    (length.into(), by_value, align)
}

fn array<T: Encode>(values: &[T]) -> Datum {
    let mut datums: Vec<Datum> = values.iter().filter_map(T::encode).collect();
    let (length, by_value, align) = layout(T::OID);
    // SAFETY: the datums are of the element type that is passed with them.
    Datum::from(unsafe {
        pg_sys::construct_array(datums.as_mut_ptr(), datums.len() as i32, T::OID, length, by_value, align)
    })
}

/// # Safety
/// `datum` must be a valid array of `T`.
unsafe fn elements<T: FromSql>(datum: Datum) -> Result<Vec<T>> {
    let (length, by_value, align) = layout(T::OID);
    let (mut values, mut nulls, mut count) = (ptr::null_mut(), ptr::null_mut(), 0);
    // SAFETY: deconstruct_array allocates `count` datums of the element type, and as many flags.
    unsafe {
        let array = pg_sys::pg_detoast_datum(datum.cast_mut_ptr()).cast();
        pg_sys::deconstruct_array(array, T::OID, length, by_value, align, &mut values, &mut nulls, &mut count);
        if slice::from_raw_parts(nulls, count as usize).contains(&true) {
            return Err(Error::null("an array element"));
        }
        slice::from_raw_parts(values, count as usize).iter().map(|value| T::from_datum(*value)).collect()
    }
}
