//! Background processes, and the memory that they share with every connection.

use std::cell::Cell;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::ptr;
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicI64, AtomicU32};
use std::time::{Duration, Instant};

use pgrx::pg_guard;
use pgrx::pg_sys::{self, Datum, Oid};

use super::Transactions;

pub const LANES: usize = 2;
/// Databases beyond this many get no worker.
const MOST_DATABASES: usize = 2048;
const RESTART_SECONDS: c_int = 1;

/// Shared memory. All zeroes is a valid value.
pub struct Board {
    /// The launcher's process number plus one, or 0 before it starts.
    pub launcher: AtomicI32,
    pub databases: [Posting; MOST_DATABASES],
}

pub struct Posting {
    /// Only the launcher writes this. 0 marks a free posting.
    pub database: AtomicU32,
    /// For each lane, when a worker is next needed, in microseconds since 1970.
    pub due: [AtomicI64; LANES],
    /// For each lane, whether its last worker left of its own accord.
    pub left_in_order: [AtomicBool; LANES],
}

thread_local! {
    static BOARD: Cell<Option<&'static Board>> = const { Cell::new(None) };
    static EARLIER_REQUEST: Cell<pg_sys::shmem_request_hook_type> = const { Cell::new(None) };
    static EARLIER_STARTUP: Cell<pg_sys::shmem_startup_hook_type> = const { Cell::new(None) };
    static AT_END: Cell<Option<fn(bool)>> = const { Cell::new(None) };
}

/// `None` unless the library was preloaded.
pub fn board() -> Option<&'static Board> {
    BOARD.get()
}

/// Makes `fn name(argument: usize)` the main function of a background process.
macro_rules! export_worker {
    ($name:ident) => {
        #[allow(unsafe_code)]
        const _: () = {
            #[unsafe(export_name = stringify!($name))]
            unsafe extern "C-unwind" fn entry(argument: pgrx::pg_sys::Datum) {
                // SAFETY: the guard turns a panic into a server error at this boundary.
                unsafe { pgrx::pg_sys::panic::pgrx_extern_c_guard(|| $name(argument.value())) }
            }
        };
    };
}
pub(crate) use export_worker;

/// Reserves the board and has `function` run from the end of recovery on. Only for a library that is being preloaded.
pub fn register_launcher(name: &CStr, function: &CStr) {
    #[pg_guard]
    unsafe extern "C-unwind" fn request() {
        // SAFETY: the postmaster calls this at the time when requests are allowed.
        unsafe {
            EARLIER_REQUEST.get().inspect(|earlier| earlier());
            pg_sys::RequestAddinShmemSpace(size_of::<Board>());
        }
    }

    #[pg_guard]
    unsafe extern "C-unwind" fn startup() {
        // SAFETY: only the postmaster runs now. The memory is as large as a `Board`, is zeroed when it is new, and
        // stays mapped in every child for life.
        unsafe {
            EARLIER_STARTUP.get().inspect(|earlier| earlier());
            let mut found = false;
            let board = pg_sys::ShmemInitStruct(c"memory".as_ptr(), size_of::<Board>(), &mut found).cast::<Board>();
            if !found {
                board.write_bytes(0, 1);
            }
            BOARD.set(Some(&*board));
        }
    }

    // SAFETY: we are in the postmaster's _PG_init, where hooks are chained and static workers registered.
    unsafe {
        if pg_sys::IsBinaryUpgrade {
            return;
        }
        EARLIER_REQUEST.set(pg_sys::shmem_request_hook);
        EARLIER_STARTUP.set(pg_sys::shmem_startup_hook);
        pg_sys::shmem_request_hook = Some(request);
        pg_sys::shmem_startup_hook = Some(startup);
        let mut launcher = pg_sys::BackgroundWorker { bgw_restart_time: RESTART_SECONDS, ..describe(name, function) };
        pg_sys::RegisterBackgroundWorker(&mut launcher);
    }
}

fn describe(name: &CStr, function: &CStr) -> pg_sys::BackgroundWorker {
    fn field<const N: usize>(text: &CStr) -> [c_char; N] {
        std::array::from_fn(|at| text.to_bytes().get(at).map_or(0, |byte| *byte as c_char))
    }
    pg_sys::BackgroundWorker {
        bgw_name: field(name),
        bgw_type: field(name),
        bgw_flags: (pg_sys::BGWORKER_SHMEM_ACCESS | pg_sys::BGWORKER_BACKEND_DATABASE_CONNECTION) as c_int,
        bgw_start_time: pg_sys::BgWorkerStartTime::BgWorkerStart_RecoveryFinished,
        bgw_restart_time: pg_sys::BGW_NEVER_RESTART,
        bgw_library_name: field(c"memory"),
        bgw_function_name: field(function),
        ..Default::default()
    }
}

/// A worker that this process started. Its start and its end both wake this process.
pub struct Child(*mut pg_sys::BackgroundWorkerHandle);

impl Child {
    /// `None` if every one of `max_worker_processes` is taken.
    pub fn start(name: &CStr, function: &CStr, argument: usize) -> Option<Child> {
        let mut handle = ptr::null_mut();
        // SAFETY: the handle is allocated in a context that lasts, and freed only by `drop`.
        unsafe {
            let mut worker = describe(name, function);
            (worker.bgw_main_arg, worker.bgw_notify_pid) = (Datum::from(argument), pg_sys::MyProcPid);
            pg_sys::CurrentMemoryContext = pg_sys::TopMemoryContext;
            pg_sys::RegisterDynamicBackgroundWorker(&mut worker, &mut handle).then(|| Child(handle))
        }
    }

    pub fn has_stopped(&self) -> bool {
        // SAFETY: the handle is valid until `drop`.
        unsafe { pg_sys::GetBackgroundWorkerPid(self.0, &mut 0) == pg_sys::BgwHandleStatus::BGWH_STOPPED }
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        // SAFETY: the handle is ours.
        unsafe { pg_sys::pfree(self.0.cast()) }
    }
}

/// The first step of a background process. With no database it can read only the shared catalogs.
pub fn connect_worker(database: Option<Oid>) -> Transactions {
    // Declared again because a signal handler must be the server's own function, not a wrapper around it.
    unsafe extern "C-unwind" {
        fn die(signal: c_int);
        fn SignalHandlerForConfigReload(signal: c_int);
    }
    #[cfg(feature = "pg17")]
    use pg_sys::pqsignal as handle;
    #[cfg(not(feature = "pg17"))]
    use pg_sys::pqsignal_be as handle;
    // SAFETY: we are a background worker that has not connected yet, with signals still blocked.
    unsafe {
        handle(pg_sys::SIGTERM as c_int, Some(die));
        handle(pg_sys::SIGHUP as c_int, Some(SignalHandlerForConfigReload));
        pg_sys::BackgroundWorkerUnblockSignals();
        pg_sys::BackgroundWorkerInitializeConnectionByOid(database.unwrap_or(Oid::INVALID), Oid::INVALID, 0);
    }
    LAST_GLANCE.set(database.map(|_| Instant::now()));
    Transactions::of_worker()
}

/// Sleeps until woken or for `duration`, then obeys any signal. Returns whether the settings were reloaded.
pub fn nap(duration: Duration) -> bool {
    let events = (pg_sys::WL_LATCH_SET | pg_sys::WL_TIMEOUT | pg_sys::WL_EXIT_ON_PM_DEATH) as c_int;
    // SAFETY: the latch is this process's own, and no transaction is open while the settings are read again.
    unsafe {
        pg_sys::WaitLatch(pg_sys::MyLatch, events, duration.as_millis() as _, pg_sys::PG_WAIT_EXTENSION);
        pg_sys::ResetLatch(pg_sys::MyLatch);
        super::poll();
        let is_reloading = (&raw const pg_sys::ConfigReloadPending).read_volatile() != 0;
        if is_reloading {
            pg_sys::ConfigReloadPending = 0;
            pg_sys::ProcessConfigFile(pg_sys::GucContext::PGC_SIGHUP);
        }
        is_reloading
    }
}

pub fn process_number() -> i32 {
    // SAFETY: reads a global of this process.
    unsafe { pg_sys::MyProcNumber }
}

/// Ends the `nap` of the process with this number. Harmless if another process has the number by now.
pub fn wake_process(number: i32) {
    // SAFETY: the number was once a process's, so it is within the array of processes.
    unsafe { pg_sys::ProcSendSignal(number) }
}

/// The databases that could hold the extension and may be connected to. For a worker outside any transaction.
pub fn databases() -> Vec<Oid> {
    let mut found = Vec::new();
    let lock = pg_sys::AccessShareLock as c_int;
    // SAFETY: a scan of a shared catalog, whose rows start with the fixed fields of `FormData_pg_database`.
    unsafe {
        pg_sys::StartTransactionCommand();
        let catalog = pg_sys::table_open(pg_sys::DatabaseRelationId, lock);
        let scan = pg_sys::systable_beginscan(catalog, Oid::INVALID, false, ptr::null_mut(), 0, ptr::null_mut());
        while let Some(tuple) = pg_sys::systable_getnext(scan).as_mut() {
            let row = &*pg_sys::heap_tuple_get_struct::<pg_sys::FormData_pg_database>(tuple);
            let is_open = row.datallowconn && !row.datistemplate && row.datconnlimit != pg_sys::DATCONNLIMIT_INVALID_DB;
            if is_open && row.encoding == pg_sys::pg_enc::PG_UTF8 as i32 {
                found.push(row.oid);
            }
        }
        pg_sys::systable_endscan(scan);
        pg_sys::table_close(catalog, lock);
        pg_sys::CommitTransactionCommand();
    }
    found
}

pub fn this_database() -> Oid {
    // SAFETY: reads a global of this process.
    unsafe { pg_sys::MyDatabaseId }
}

thread_local! {
    /// `None` unless this process is a worker in a database.
    static LAST_GLANCE: Cell<Option<Instant>> = const { Cell::new(None) };
}

/// Ends a worker whose database someone wants.
pub(super) fn leave_if_wanted() {
    if LAST_GLANCE.get().is_some_and(|last| last.elapsed() > Duration::from_millis(10)) {
        LAST_GLANCE.set(Some(Instant::now()));
        if database_is_wanted() {
            exit_worker();
        }
    }
}

/// Whether someone is waiting for everyone to leave this database, to drop, rename or copy it.
fn database_is_wanted() -> bool {
    let tag = pg_sys::LOCKTAG {
        locktag_field2: pg_sys::DatabaseRelationId.to_u32(),
        locktag_field3: this_database().to_u32(),
        locktag_type: pg_sys::LockTagType::LOCKTAG_OBJECT as u8,
        locktag_lockmethodid: pg_sys::DEFAULT_LOCKMETHOD as u8,
        ..Default::default()
    };
    let mode = pg_sys::RowExclusiveLock as c_int;
    // SAFETY: a session's lock needs no transaction, and is released at once.
    unsafe {
        let is_free = pg_sys::LockAcquire(&tag, mode, true, true) != pg_sys::LockAcquireResult::LOCKACQUIRE_NOT_AVAIL;
        !(is_free && pg_sys::LockRelease(&tag, mode, true))
    }
}

/// Ends a background process, rolling back whatever is open.
#[allow(unreachable_code, reason = "the bindings for 17 know that it does not return")]
fn exit_worker() -> ! {
    // SAFETY: the server's own way out, which runs its cleanup.
    unsafe { pg_sys::proc_exit(0) };
    unreachable!("proc_exit does not return")
}

/// What `pg_stat_activity` shows. `None` is idle.
pub fn report_activity(activity: Option<&str>) {
    use pg_sys::BackendState::{STATE_IDLE, STATE_RUNNING};
    let text = CString::new(activity.unwrap_or_default()).unwrap_or_default();
    // SAFETY: the text is copied.
    unsafe { pg_sys::pgstat_report_activity(activity.map_or(STATE_IDLE, |_| STATE_RUNNING), text.as_ptr()) }
}

pub fn is_standby() -> bool {
    // SAFETY: reads shared state.
    unsafe { pg_sys::RecoveryInProgress() }
}

/// Calls `hook(committed)` after each of this process's transactions from now on. It must not fail.
pub fn at_transaction_end(hook: fn(bool)) {
    #[pg_guard]
    unsafe extern "C-unwind" fn callback(event: pg_sys::XactEvent::Type, _argument: *mut c_void) {
        use pg_sys::XactEvent::{XACT_EVENT_ABORT, XACT_EVENT_COMMIT};
        if let (XACT_EVENT_COMMIT | XACT_EVENT_ABORT, Some(hook)) = (event, AT_END.get()) {
            hook(event == XACT_EVENT_COMMIT);
        }
    }
    if AT_END.replace(Some(hook)).is_none() {
        // SAFETY: the callback lives as long as the process.
        unsafe { pg_sys::RegisterXactCallback(Some(callback), ptr::null_mut()) }
    }
}
