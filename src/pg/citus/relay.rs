//! Answering a call with the result of a query, which runs with the caller's own rights.

use std::ffi::{CStr, c_char};
use std::ptr;

use crate::pg;
use memory_core::Result;
use pgrx::pg_sys::{self, Datum};

use super::rewrite::Planning;
use crate::pg::Args;
use crate::pg::call::Reply;
use crate::pg::value::c_text;

unsafe extern "C-unwind" {
    fn SetTuplestoreDestReceiverParams(
        receiver: *mut pg_sys::DestReceiver,
        store: *mut pg_sys::Tuplestorestate,
        context: pg_sys::MemoryContext,
        detoast: bool,
        columns: pg_sys::TupleDesc,
        mismatch: *const c_char,
    );
}

/// A query whose parameters are the call's arguments, from the one at `first` on.
pub struct Relay {
    pub query: String,
    pub first: usize,
    pub settings: &'static [(&'static CStr, &'static CStr)],
}

impl Args {
    /// The function that is being called, written as a call with a parameter for each argument.
    pub fn as_call(&self) -> String {
        // SAFETY: catalog lookups of the running function.
        let (name, count) = unsafe {
            let function = (*(*self.call).flinfo).fn_oid;
            let schema = pg::found(pg_sys::get_namespace_name(pg_sys::get_func_namespace(function)));
            let name = pg_sys::quote_qualified_identifier(schema, pg::found(pg_sys::get_func_name(function)));
            (CStr::from_ptr(name).to_string_lossy(), (*self.call).nargs)
        };
        format!("{name}({})", (1..=count).map(|place| format!("${place}")).collect::<Vec<_>>().join(", "))
    }

    /// # Safety
    /// The list points at the call's arguments, and must not outlive it.
    unsafe fn as_parameters(&self, first: usize) -> pg_sys::ParamListInfo {
        // SAFETY: the list is made with a slot for each argument that is copied.
        unsafe {
            let function = (*self.call).flinfo;
            let arguments = &(*self.call).args.as_slice((*self.call).nargs as usize)[first..];
            // Citus takes a list that is there to have entries.
            if arguments.is_empty() {
                return ptr::null_mut();
            }
            let list = pg_sys::makeParamList(arguments.len() as i32);
            let declared = pg::call::parameters((*function).fn_oid);
            for (at, (slot, argument)) in
                (*list).params.as_mut_slice(arguments.len()).iter_mut().zip(arguments).enumerate()
            {
                let ptype = match declared.get(first + at) {
                    Some((_, ptype)) if *ptype != pg_sys::ANYOID => *ptype,
                    _ => pg_sys::get_fn_expr_argtype(function, (first + at) as i32),
                };
                let pflags = pg_sys::PARAM_FLAG_CONST as u16;
                *slot = pg_sys::ParamExternData { value: argument.value, isnull: argument.isnull, pflags, ptype };
            }
            list
        }
    }
}

impl Reply for Relay {
    fn send(self, args: &Args) -> Result<Datum> {
        let query = c_text(self.query);
        let _planning = Planning::Relayed.apply();
        // SAFETY: a set goes straight into the call's store, whose columns the receiver checks; a single value is
        // checked and copied out before SPI ends. The settings are restored, if need be by the abort.
        unsafe {
            let function = (*(*args.call).flinfo).fn_oid;
            let mut options =
                pg_sys::SPIExecuteOptions { params: args.as_parameters(self.first), ..Default::default() };
            if pg_sys::get_func_retset(function) {
                let is_rows = pg_sys::get_func_rettype(function) != pg_sys::JSONBOID;
                pg_sys::InitMaterializedSRF(args.call, if is_rows { 0 } else { pg_sys::MAT_SRF_USE_EXPECTED_DESC });
                let set = &*(*args.call).resultinfo.cast::<pg_sys::ReturnSetInfo>();
                options.dest = pg_sys::CreateDestReceiver(pg_sys::CommandDest::DestTuplestore);
                let (context, mismatch) = ((*set.econtext).ecxt_per_query_memory, c"the query returns other columns");
                pg_sys::ffi::pg_guard_ffi_boundary(|| {
                    SetTuplestoreDestReceiverParams(
                        options.dest,
                        set.setResult,
                        context,
                        false,
                        set.setDesc,
                        mismatch.as_ptr(),
                    );
                });
            }
            let nesting = pg_sys::NewGUCNestLevel();
            pg_sys::RestrictSearchPath();
            pg::set_for_now(self.settings);
            super::shards::use_plain_formats();
            pg_sys::SPI_connect();
            let status = pg_sys::SPI_execute_extended(query.as_ptr(), ptr::from_ref(&options));
            assert!(status >= 0, "a query could not run: SPI status {status}");
            let value =
                if options.dest.is_null() { only_value(pg_sys::get_func_rettype(function)) } else { Ok(Datum::null()) };
            pg_sys::SPI_finish();
            pg_sys::AtEOXact_GUC(true, nesting);
            value
        }
    }
}

/// Copies the one value that SPI has just returned into the caller's memory. None of our functions returns NULL.
unsafe fn only_value(wanted: pg_sys::Oid) -> Result<Datum> {
    // SAFETY: there is a row, whose first column is of the type that it is copied as.
    unsafe {
        let (count, table) = (pg_sys::SPI_processed, pg_sys::SPI_tuptable);
        if count != 1 || pg_sys::SPI_gettypeid((*table).tupdesc, 1) != wanted {
            return Err(pg::out_of_date());
        }
        let (mut is_null, mut length, mut by_value) = (false, 0, false);
        let value = pg_sys::SPI_getbinval(*(*table).vals, (*table).tupdesc, 1, &mut is_null);
        pg_sys::get_typlenbyval(wanted, &mut length, &mut by_value);
        if is_null { Err(pg::out_of_date()) } else { Ok(pg_sys::SPI_datumTransfer(value, by_value, length.into())) }
    }
}
