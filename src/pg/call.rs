//! Being called from SQL: arguments by name in, values or rows out.

use std::ffi::CStr;
use std::{ptr, slice};

use memory_core::{Error, Json, Result};
use pgrx::pg_sys::{self, Datum, FunctionCallInfo, Oid};
use serde::de::DeserializeOwned;

use super::value::{FromSql, ToSql, same_type};

/// Makes each `fn name(args: &Args) -> Result<impl Reply>` callable as `AS 'MODULE_PATHNAME', 'name'`.
/// On Citus, those listed after a kind of `Delegated` run on the node that holds their container. Only those listed
/// after `AnyVersion` run before `ALTER EXTENSION memory UPDATE`.
macro_rules! export {
    (AnyVersion: $($name:ident),* $(,)?) => {
        $crate::pg::export!(@each |_| None; $($name),*);
    };
    ($kind:ident: $($name:ident),* $(,)?) => {
        $crate::pg::export!(@each |args| match $crate::pg::require_current_schema() {
            Ok(()) => $crate::pg::citus::delegate(args, $crate::pg::citus::Delegated::$kind),
            Err(error) => Some(Err(error)),
        }; $($name),*);
    };
    ($($name:ident),* $(,)?) => {
        $crate::pg::export!(@each |_| $crate::pg::require_current_schema().err().map(Err); $($name),*);
    };
    (@each $elsewhere:expr; $($name:ident),*) => {$(
        #[allow(unsafe_code)]
        const _: () = {
            #[unsafe(export_name = concat!("pg_finfo_", stringify!($name)))]
            extern "C" fn calling_convention() -> &'static pgrx::pg_sys::Pg_finfo_record {
                &pgrx::pg_sys::Pg_finfo_record { api_version: 1 }
            }

            #[unsafe(export_name = stringify!($name))]
            unsafe extern "C-unwind" fn entry(call: pgrx::pg_sys::FunctionCallInfo) -> pgrx::pg_sys::Datum {
                // SAFETY: only the server calls this, with a valid `call`.
                unsafe { $crate::pg::dispatch(call, $elsewhere, $name) }
            }
        };
    )*};
}
pub(crate) use export;

/// Declares a struct whose fields are, in order, the columns of a SQL row type.
macro_rules! record {
    ($(#[$doc:meta])* $visibility:vis struct $name:ident { $($field_visibility:vis $field:ident: $type:ty),* $(,)? }) => {
        $(#[$doc])*
        $visibility struct $name { $($field_visibility $field: $type),* }

        impl $crate::pg::Record for $name {
            fn columns(&self) -> Vec<&dyn $crate::pg::ToSql> {
                vec![$(&self.$field),*]
            }
        }
    };
}
pub(crate) use record;

pub trait Record {
    fn columns(&self) -> Vec<&dyn ToSql>;
}

/// # Safety
/// `call` must be the server's own, for the call in progress.
pub unsafe fn dispatch<R: Reply>(
    call: FunctionCallInfo,
    elsewhere: fn(&Args) -> Option<Result<Datum>>,
    function: fn(&Args) -> Result<R>,
) -> Datum {
    // SAFETY: the guard turns a panic into a server error at this boundary, after Rust has unwound.
    unsafe {
        pg_sys::panic::pgrx_extern_c_guard(|| {
            let _tidy = super::heap::Tidy::afterwards();
            let args = Args { call };
            let here = || function(&args).and_then(|reply| reply.send(&args));
            elsewhere(&args).unwrap_or_else(here).unwrap_or_else(|error| super::raise(error))
        })
    }
}

pub struct Args {
    pub(super) call: FunctionCallInfo,
}

/// What is kept from one call to the next within a statement.
struct CallSite {
    parameters: Vec<(String, Oid)>,
    cached: Option<Box<dyn std::any::Any>>,
}

impl Args {
    /// A NULL is an error unless `T` is an `Option`.
    pub fn get<T: FromSql>(&self, name: &str) -> Result<T> {
        let found = self.with_site(|site| {
            site.parameters.iter().position(|(parameter, oid)| parameter == name && same_type(T::OID, *oid))
        });
        let position = found.ok_or_else(super::out_of_date)?;
        // SAFETY: the catalog says that the call has this argument, and of this type.
        unsafe {
            match pgrx::pg_getarg_datum(self.call, position) {
                Some(datum) => T::from_datum(datum).map_err(|error| error.about(name)),
                None => T::from_null().ok_or_else(|| Error::null(name)),
            }
        }
    }

    /// An optional argument, for which NULL means `default`.
    pub fn get_or<T: FromSql>(&self, name: &str, default: T) -> Result<T> {
        Ok(self.get::<Option<T>>(name)?.unwrap_or(default))
    }

    /// The `options` argument. Give `T` `deny_unknown_fields`.
    pub fn options<T: DeserializeOwned>(&self) -> Result<T> {
        self.get_or("options", Json::default())?.parse_object("options")
    }

    pub fn no_options(&self) -> Result<()> {
        #[derive(serde::Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Nothing {}
        self.options().map(|Nothing {}| ())
    }

    /// Whether this is a procedure that was called outside any transaction block.
    pub(super) fn may_commit(&self) -> bool {
        // SAFETY: the context is null or a node, and is read as a `CallContext` only if it is one.
        unsafe {
            let context = (*self.call).context;
            pgrx::is_a(context, pg_sys::NodeTag::T_CallContext) && !(*context.cast::<pg_sys::CallContext>()).atomic
        }
    }

    /// Reads a value that is kept for the rest of the statement, and made anew whenever it is not `fresh`.
    pub fn cached<C: 'static, T>(
        &self,
        fresh: impl FnOnce(&C) -> bool,
        make: impl FnOnce() -> Result<C>,
        read: impl FnOnce(&C) -> T,
    ) -> Result<T> {
        let kept = self.with_site(|site| site.cached.take()).and_then(|any| any.downcast::<C>().ok());
        let value = match kept {
            Some(value) if fresh(&value) => value,
            _ => Box::new(make()?),
        };
        let result = read(&value);
        self.with_site(|site| site.cached = Some(value));
        Ok(result)
    }

    /// Returns a set of jsonb value by value, so that a large one spills to disk.
    pub fn stream(&self, produce: impl FnOnce(&mut dyn FnMut(Json)) -> Result<()>) -> Result<()> {
        // SAFETY: InitMaterializedSRF checks that the caller takes a set; its one column is checked to be jsonb.
        // The store copies each value, which is then freed.
        unsafe {
            pg_sys::InitMaterializedSRF(self.call, pg_sys::MAT_SRF_USE_EXPECTED_DESC);
            let set = &*(*self.call).resultinfo.cast::<pg_sys::ReturnSetInfo>();
            if (*set.setDesc).natts != 1 || pg_sys::SPI_gettypeid(set.setDesc, 1) != pg_sys::JSONBOID {
                return Err(super::out_of_date());
            }
            produce(&mut |json| {
                pgrx::PgMemoryContexts::new("memory stream").switch_to(|_| {
                    let datum = json.datum().expect("only an Option can be null");
                    pg_sys::tuplestore_putvalues(set.setResult, set.setDesc, &datum, &false);
                });
            })
        }
    }

    fn with_site<T>(&self, work: impl FnOnce(&mut CallSite) -> T) -> T {
        // SAFETY: fn_extra is null or the `CallSite` put there below, which is dropped with its memory context.
        unsafe {
            let function = &mut *(*self.call).flinfo;
            if function.fn_extra.is_null() {
                let site = CallSite { parameters: parameters(function.fn_oid), cached: None };
                function.fn_extra = pgrx::PgMemoryContexts::For(function.fn_mcxt).leak_and_drop_on_delete(site).cast();
            }
            work(&mut *function.fn_extra.cast())
        }
    }
}

pub(super) fn parameters(function: Oid) -> Vec<(String, Oid)> {
    let (mut types, mut names, mut modes) = (ptr::null_mut(), ptr::null_mut(), ptr::null_mut());
    // SAFETY: the tuple is checked; the arrays are copies of `count` entries.
    unsafe {
        let tuple = super::found(pg_sys::SearchSysCache1(pg_sys::SysCacheIdentifier::PROCOID as i32, function.into()));
        let count = pg_sys::get_func_arg_info(tuple, &mut types, &mut names, &mut modes) as usize;
        pg_sys::ReleaseSysCache(tuple);
        if names.is_null() {
            return Vec::new();
        }
        let names = slice::from_raw_parts(names, count).iter().map(|name| CStr::from_ptr(*name).to_string_lossy());
        let inputs = pg_sys::get_func_nargs(function) as usize;
        names.map(String::from).zip(slice::from_raw_parts(types, count).iter().copied()).take(inputs).collect()
    }
}

pub trait Reply {
    fn send(self, args: &Args) -> Result<Datum>;
}

impl Reply for () {
    fn send(self, _: &Args) -> Result<Datum> {
        Ok(Datum::null())
    }
}

macro_rules! scalar_replies {
    ($($type:ty),*) => {$(
        impl Reply for $type {
            fn send(self, _: &Args) -> Result<Datum> {
                Ok(self.datum().expect("only an Option can be null"))
            }
        }
    )*};
}

scalar_replies!(bool, Oid, i64, f64, String, Vec<String>, uuid::Uuid, Json, super::Vector);

/// A set of rows. Columns that the installed row type does not have yet are left out.
impl<R: Record> Reply for Vec<R> {
    fn send(self, args: &Args) -> Result<Datum> {
        // SAFETY: InitMaterializedSRF checks that the caller takes a set and fills in the store and its descriptor.
        // Each row has as many values as the descriptor has columns, of the types that it names.
        unsafe {
            pg_sys::InitMaterializedSRF(args.call, 0);
            let set = &*(*args.call).resultinfo.cast::<pg_sys::ReturnSetInfo>();
            let types: Vec<Oid> = (1..=(*set.setDesc).natts).map(|n| pg_sys::SPI_gettypeid(set.setDesc, n)).collect();
            for row in self {
                let columns = row.columns();
                if columns.len() < types.len() || !columns.iter().zip(&types).all(|(c, t)| same_type(c.oid(), *t)) {
                    return Err(super::out_of_date());
                }
                let (values, nulls): (Vec<Datum>, Vec<bool>) =
                    columns.iter().map(|c| c.datum().map_or((Datum::null(), true), |datum| (datum, false))).unzip();
                pg_sys::tuplestore_putvalues(set.setResult, set.setDesc, values.as_ptr(), nulls.as_ptr());
            }
        }
        Ok(Datum::null())
    }
}
