//! Facts about the running server and transaction.

use std::ffi::{CStr, CString};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use memory_core::{Code, Error, Result, Time};
use pgrx::pg_sys::panic::{CaughtError, ErrorReport};
use pgrx::pg_sys::{self, Oid};
use pgrx::{PgLogLevel, PgSqlErrorCode};

use super::value::time_from_server;

const STORAGE_SCHEMA: &CStr = c"memory_store";

pub fn raise(error: Error) -> ! {
    let code = match error.code {
        Code::Null => PgSqlErrorCode::ERRCODE_NULL_VALUE_NOT_ALLOWED,
        Code::Invalid => PgSqlErrorCode::ERRCODE_INVALID_PARAMETER_VALUE,
        Code::TooLarge => PgSqlErrorCode::ERRCODE_PROGRAM_LIMIT_EXCEEDED,
        Code::NotFound => PgSqlErrorCode::ERRCODE_NO_DATA_FOUND,
        Code::NoSuchObject => PgSqlErrorCode::ERRCODE_UNDEFINED_OBJECT,
        Code::Denied => PgSqlErrorCode::ERRCODE_INSUFFICIENT_PRIVILEGE,
        Code::Stale => PgSqlErrorCode::ERRCODE_T_R_SERIALIZATION_FAILURE,
        Code::WrongState => PgSqlErrorCode::ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE,
        Code::ReadOnly => PgSqlErrorCode::ERRCODE_READ_ONLY_SQL_TRANSACTION,
        Code::MissingFile => PgSqlErrorCode::ERRCODE_UNDEFINED_FILE,
        Code::Endpoint => PgSqlErrorCode::ERRCODE_EXTERNAL_ROUTINE_EXCEPTION,
        Code::Damaged => PgSqlErrorCode::ERRCODE_DATA_CORRUPTED,
    };
    ErrorReport::new(code, error.message, "memory").set_hint(error.hint).report(PgLogLevel::ERROR);
    unreachable!("an ERROR does not return")
}

/// Tells the caller of a fault that the call goes on in spite of.
pub fn warn(error: Error) {
    let report = ErrorReport::new(PgSqlErrorCode::ERRCODE_WARNING, error.message, "memory");
    report.set_hint(error.hint).report(PgLogLevel::WARNING);
}

/// Obeys a cancel request or a timeout, by unwinding. A worker leaves a database that someone wants to drop.
pub fn poll() {
    pgrx::check_for_interrupts!();
    super::worker::leave_if_wanted();
}

/// SQL's `now()`.
pub fn now() -> Time {
    // SAFETY: reads a global of this process.
    time_from_server(unsafe { pg_sys::GetCurrentTransactionStartTimestamp() }).expect("the clock is in range")
}

/// SQL's `clock_timestamp()`.
pub fn clock() -> Time {
    // SAFETY: reads the system clock.
    time_from_server(unsafe { pg_sys::GetCurrentTimestamp() }).expect("the clock is in range")
}

/// True on a standby too.
pub fn is_read_only() -> bool {
    // SAFETY: reads a global of this process.
    unsafe { pg_sys::XactReadOnly }
}

/// A number that no other transaction has had, here or on a server that the data was restored from.
pub fn transaction_token() -> i64 {
    let mut hasher = DefaultHasher::new();
    // SAFETY: assigns a transaction id if there is none, which the caller is about to need anyway.
    (unsafe { pg_sys::GetTopTransactionId() }.into_inner(), now(), std::process::id()).hash(&mut hasher);
    hasher.finish() as i64
}

pub fn current_user() -> Oid {
    // SAFETY: reads a global of this process.
    unsafe { pg_sys::GetUserId() }
}

pub fn role_name(role: Oid) -> String {
    // SAFETY: returns a C string, or raises an error.
    unsafe { CStr::from_ptr(pg_sys::GetUserNameFromId(role, false)).to_string_lossy().into_owned() }
}

pub fn role_named(name: &str) -> Option<Oid> {
    let name = CString::new(name).ok()?;
    // SAFETY: a catalog lookup.
    Some(unsafe { pg_sys::get_role_oid(name.as_ptr(), true) }).filter(|role| *role != Oid::INVALID)
}

pub fn is_superuser(role: Oid) -> bool {
    // SAFETY: a catalog lookup.
    unsafe { pg_sys::superuser_arg(role) }
}

/// True of superusers too.
pub fn owns_database(role: Oid) -> bool {
    // SAFETY: a catalog lookup.
    unsafe { pg_sys::has_privs_of_role(role, pg_sys::ROLE_PG_DATABASE_OWNER.into()) }
}

/// Invalid if there is none.
/// The result of a catalog lookup, which is null if the object has just been dropped.
pub(super) fn found<T>(result: *mut T) -> *mut T {
    if result.is_null() {
        raise(Error::new(Code::Stale, "an object was dropped while this statement used it", "Try again."));
    }
    result
}

pub(super) fn storage_schema() -> Oid {
    // SAFETY: a catalog lookup.
    unsafe { pg_sys::get_namespace_oid(STORAGE_SCHEMA.as_ptr(), true) }
}

pub(super) fn storage_owner() -> Result<Oid> {
    let cache = pg_sys::SysCacheIdentifier::NAMESPACEOID as i32;
    // SAFETY: catalog lookups; the tuple is checked, read and then released.
    unsafe {
        let tuple = pg_sys::SearchSysCache1(cache, storage_schema().into());
        if tuple.is_null() {
            return Err(super::out_of_date());
        }
        let owner = pg_sys::SysCacheGetAttr(cache, tuple, pg_sys::Anum_pg_namespace_nspowner as i16, &mut false);
        pg_sys::ReleaseSysCache(tuple);
        Ok(Oid::from(owner.value() as u32))
    }
}

pub fn storage_has(relation: &CStr) -> bool {
    // SAFETY: catalog lookups.
    unsafe {
        let schema = pg_sys::get_namespace_oid(STORAGE_SCHEMA.as_ptr(), false);
        pg_sys::get_relname_relid(relation.as_ptr(), schema) != Oid::INVALID
    }
}

/// What `pg_config --sharedir` prints.
pub fn share_dir() -> PathBuf {
    let mut path = [0; pg_sys::MAXPGPATH as usize];
    // SAFETY: get_share_path writes a C string of at most MAXPGPATH bytes.
    unsafe {
        pg_sys::get_share_path((&raw const pg_sys::my_exec_path).cast(), path.as_mut_ptr());
        CStr::from_ptr(path.as_ptr()).to_string_lossy().into_owned().into()
    }
}

/// Whether the postmaster is loading us, through `shared_preload_libraries`.
pub fn is_preloading() -> bool {
    // SAFETY: reads a global of this process.
    unsafe { pg_sys::process_shared_preload_libraries_in_progress }
}

/// Makes a misspelt `memory.*` setting an error.
pub fn reserve_setting_prefix() {
    // SAFETY: takes a C string that lives for ever.
    unsafe { pg_sys::MarkGUCPrefixReserved(c"memory".as_ptr()) }
}

/// Runs `work`, and gives `hint` to any complaint of the server's about a user's data or SQL.
pub fn with_hint<T>(hint: &str, work: impl FnOnce() -> T) -> T {
    const USERS_FAULTS: [PgSqlErrorCode; 3] = [
        PgSqlErrorCode::ERRCODE_DATA_EXCEPTION,
        PgSqlErrorCode::ERRCODE_INTEGRITY_CONSTRAINT_VIOLATION,
        PgSqlErrorCode::ERRCODE_SYNTAX_ERROR_OR_ACCESS_RULE_VIOLATION,
    ];
    rewording(&USERS_FAULTS, &str::to_owned, hint, work)
}

pub(super) fn rewording<T>(
    classes: &[PgSqlErrorCode],
    message: &dyn Fn(&str) -> String,
    hint: &str,
    work: impl FnOnce() -> T,
) -> T {
    const CLASS: isize = 0xfff;
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        if let Some(CaughtError::PostgresError(report)) = payload.downcast_ref()
            && classes.iter().any(|class| *class as isize == report.sql_error_code() as isize & CLASS)
        {
            let reworded = ErrorReport::new(report.sql_error_code(), message(report.message()), "memory");
            reworded.set_hint(hint).report(PgLogLevel::ERROR);
        }
        std::panic::resume_unwind(payload)
    })
}

/// Whether a setting that every server has comes from somewhere other than the server's configuration.
pub(super) fn is_set_by_session(name: &CStr) -> bool {
    // SAFETY: the setting exists, so there is a handle.
    unsafe { (*pg_sys::get_config_handle(name.as_ptr())).source > pg_sys::GucSource::PGC_S_ARGV }
}

/// Changes settings until the current nesting level ends.
pub(super) fn set_for_now(settings: &[(&CStr, &CStr)]) {
    let (context, source) = (pg_sys::GucContext::PGC_USERSET, pg_sys::GucSource::PGC_S_SESSION);
    let action = pg_sys::GucAction::GUC_ACTION_SAVE;
    for (name, value) in settings {
        // SAFETY: the server copies both strings.
        unsafe { pg_sys::set_config_option(name.as_ptr(), value.as_ptr(), context, source, action, true, 0, false) };
    }
}

/// Whether the transaction is REPEATABLE READ or SERIALIZABLE.
pub fn keeps_one_snapshot() -> bool {
    // SAFETY: reads a global of this process.
    unsafe { pg_sys::XactIsoLevel >= pg_sys::XACT_REPEATABLE_READ as i32 }
}
