//! Starting and committing transactions, in a background worker or inside a procedure.

use std::ffi::CStr;
use std::panic::AssertUnwindSafe;

use memory_core::{Code, Error, Result};
use pgrx::pg_sys::panic::CaughtError;
use pgrx::{PgSqlErrorCode, PgTryBuilder, pg_sys};

use super::Args;

/// One container's long transaction must not hold up the work of the others.
const SETTINGS: [(&CStr, &CStr); 2] = [(c"lock_timeout", c"250ms"), (c"memory.scope", c"*")];

/// The right to commit.
pub struct Transactions {
    in_procedure: bool,
}

impl Transactions {
    /// For a worker that is connected, and in no transaction.
    pub(super) fn of_worker() -> Transactions {
        Transactions { in_procedure: false }
    }

    /// Runs `work` in the procedure that is being called, if that may commit.
    pub fn of_procedure<T>(args: &Args, work: impl FnOnce(&Transactions) -> Result<T>) -> Result<T> {
        if !args.may_commit() {
            let hint = "It commits as it goes: CALL it by itself, with autocommit on.";
            return Err(Error::new(Code::WrongState, "mem_work cannot run inside a transaction block", hint));
        }
        // SAFETY: the caller allows transaction control. If `work` raises an error, the abort closes SPI.
        unsafe {
            pg_sys::SPI_connect_ext(pg_sys::SPI_OPT_NONATOMIC as i32);
            let result = work(&Transactions { in_procedure: true });
            pg_sys::SPI_finish();
            result
        }
    }

    /// Runs `work` as the extension's owner in a transaction of its own, which is rolled back on any error.
    /// Between two calls this process holds no lock and no snapshot.
    pub fn run<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        // SAFETY: nothing of ours points into the transaction that ends here. The isolation level is set before the
        // first snapshot, and the next transaction resets it.
        unsafe {
            if self.in_procedure {
                pg_sys::SPI_commit();
            } else {
                pg_sys::SetCurrentStatementStartTimestamp();
                pg_sys::StartTransactionCommand();
            }
            pg_sys::XactIsoLevel = pg_sys::XACT_READ_COMMITTED as i32;
            let result = in_subtransaction(|| as_owner(work));
            if self.in_procedure {
                pg_sys::SPI_commit();
            } else {
                pg_sys::CommitTransactionCommand();
                pg_sys::pgstat_report_stat(false);
            }
            result
        }
    }
}

fn as_owner<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    let owner = super::storage_owner()?;
    let (mut caller, mut security) = (pg_sys::Oid::INVALID, 0);
    // SAFETY: each step is undone in reverse order, or by the abort of the subtransaction if `work` raises an error.
    unsafe {
        pg_sys::GetUserIdAndSecContext(&mut caller, &mut security);
        pg_sys::SetUserIdAndSecContext(owner, security | pg_sys::SECURITY_LOCAL_USERID_CHANGE as i32);
        let nesting = pg_sys::NewGUCNestLevel();
        super::set_for_now(&SETTINGS);
        pg_sys::PushActiveSnapshot(pg_sys::GetTransactionSnapshot());
        let result = work();
        pg_sys::PopActiveSnapshot();
        pg_sys::AtEOXact_GUC(true, nesting);
        pg_sys::SetUserIdAndSecContext(caller, security);
        result
    }
}

/// Runs `work`, which only reads, and then lets go of the locks that it took.
pub fn without_keeping_locks<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    let mut outcome = None;
    let rolled_back = in_subtransaction(|| {
        outcome = Some(work()?);
        Err::<T, _>(Error::new(Code::WrongState, "rolled back", ""))
    });
    outcome.map_or(rolled_back, Ok)
}

pub(super) fn in_subtransaction<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    // SAFETY: the steps that PL/pgSQL takes around a block with an exception handler.
    unsafe {
        let (context, resources) = (pg_sys::CurrentMemoryContext, pg_sys::CurrentResourceOwner);
        pg_sys::BeginInternalSubTransaction(std::ptr::null());
        pg_sys::CurrentMemoryContext = context;
        let result = std::panic::catch_unwind(AssertUnwindSafe(|| catching(work)));
        match result {
            Ok(Ok(_)) => pg_sys::ReleaseCurrentSubTransaction(),
            _ => pg_sys::RollbackAndReleaseCurrentSubTransaction(),
        }
        (pg_sys::CurrentMemoryContext, pg_sys::CurrentResourceOwner) = (context, resources);
        result.unwrap_or_else(|cancel| std::panic::resume_unwind(cancel))
    }
}

/// Turns a server error or a panic into an `Err`, and a wait for another writer into `Code::Stale`. A cancel request
/// goes on unwinding. Whatever `work` does in the database must be in a subtransaction.
pub fn catching<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    PgTryBuilder::new(AssertUnwindSafe(work))
        .catch_others(|caught| {
            let (CaughtError::PostgresError(report)
            | CaughtError::ErrorReport(report)
            | CaughtError::RustPanic { ereport: report, .. }) = &caught;
            let code = match report.sql_error_code() {
                PgSqlErrorCode::ERRCODE_QUERY_CANCELED => caught.rethrow(),
                PgSqlErrorCode::ERRCODE_LOCK_NOT_AVAILABLE
                | PgSqlErrorCode::ERRCODE_T_R_DEADLOCK_DETECTED
                | PgSqlErrorCode::ERRCODE_T_R_SERIALIZATION_FAILURE => Code::Stale,
                _ => Code::WrongState,
            };
            Err(Error::new(code, report.message(), report.hint().unwrap_or_default()))
        })
        .execute()
}
