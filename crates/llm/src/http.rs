//! Sending requests without ever blocking the caller for long.
//!
//! Each request has a thread of its own, which holds plain data, takes no signals and ends by the request's deadline.
//! The caller waits in short slices and may unwind between them; the threads then hang up.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock, mpsc};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::unversioned::resolver::DefaultResolver;
use ureq::unversioned::transport::{
    Buffers, ConnectProxyConnector, ConnectionDetails, Connector, NextTimeout, RustlsConnector, TcpConnector, Transport,
};
use ureq::{Agent, Timeout};

use crate::failure::Doubt;
use crate::protocol::FILTERED;
use crate::{Failure, Fault, Output, Request, Usage};

const SLICE: Duration = Duration::from_millis(50);
const CONNECT: Duration = Duration::from_secs(15);
/// The first request goes alone for this long, so that a bad key or a rate limit costs one request, not several.
const HEAD_START: Duration = Duration::from_millis(250);

/// What became of one request.
#[derive(Debug)]
pub struct Exchange {
    pub outcome: Result<Output, Failure>,
    pub usage: Usage,
    /// `None` if it was never sent.
    pub elapsed: Option<Duration>,
}

impl Exchange {
    pub fn unsent(failure: Failure) -> Exchange {
        Exchange { outcome: Err(failure), usage: Usage::default(), elapsed: None }
    }
}

/// Sends requests for one endpoint, `concurrency` at a time, and returns their exchanges in order. Once the endpoint
/// itself has failed, the rest are not sent. `poll` is called every few milliseconds, and may unwind.
pub fn run(requests: Vec<Result<Request, Failure>>, concurrency: usize, poll: &mut dyn FnMut()) -> Vec<Exchange> {
    let hang_up = HangUp::default();
    let (sender, finished) = mpsc::channel();
    let mut exchanges: Vec<Option<Exchange>> = requests.iter().map(|_| None).collect();
    let mut waiting = requests.into_iter().enumerate();
    let mut running: Vec<(usize, JoinHandle<Exchange>)> = Vec::new();
    let mut outage: Option<Failure> = None;
    let (started, mut has_answered) = (Instant::now(), false);
    loop {
        poll();
        let width = if has_answered || started.elapsed() > HEAD_START { concurrency.max(1) } else { 1 };
        while running.len() < width
            && let Some((at, request)) = waiting.next()
        {
            let (done, abandoned) = (Done(at, sender.clone()), Arc::clone(&hang_up.0));
            match outage.clone().map_or(request, Err).and_then(|request| start(request, abandoned, done)) {
                Ok(thread) => running.push((at, thread)),
                Err(failure) => exchanges[at] = Some(Exchange::unsent(failure)),
            }
        }
        if running.is_empty() {
            return exchanges.into_iter().flatten().collect();
        }
        let Ok(at) = finished.recv_timeout(SLICE) else { continue };
        let Some(position) = running.iter().position(|(own, _)| *own == at) else { continue };
        let exchange = running.swap_remove(position).1.join().unwrap_or_else(|_| {
            Exchange::unsent(Failure::new(Fault::Flaky, "the HTTP client failed", "Check the endpoint's url."))
        });
        if let Err(failure @ Failure { fault: Fault::Unavailable | Fault::Misconfigured, .. }) = &exchange.outcome {
            outage = Some(failure.clone());
        }
        (exchanges[at], has_answered) = (Some(exchange), true);
    }
}

/// Tells the threads to stop when the caller goes away.
#[derive(Default)]
struct HangUp(Arc<AtomicBool>);

impl Drop for HangUp {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// Tells the caller that a thread is ending, even by a panic.
struct Done(usize, mpsc::Sender<usize>);

impl Drop for Done {
    fn drop(&mut self) {
        _ = self.1.send(self.0);
    }
}

fn start(request: Request, abandoned: Arc<AtomicBool>, done: Done) -> Result<JoinHandle<Exchange>, Failure> {
    let work = move || {
        let (_done, started) = (done, Instant::now());
        let (usage, outcome) = settle(request, &abandoned);
        Exchange { outcome, usage, elapsed: Some(started.elapsed()) }
    };
    with_signals_blocked(|| thread::Builder::new().name("memory http".to_owned()).spawn(work)).map_err(|cause| {
        Failure::new(Fault::Unavailable, format!("cannot start a thread: {cause}"), "Check the server's limits.")
    })
}

/// Sends a request, and whatever further ones its failure calls for.
fn settle(mut request: Request, abandoned: &Arc<AtomicBool>) -> (Usage, Result<Output, Failure>) {
    let deadline = Instant::now() + request.timeout;
    let attempt = |request: &Request| {
        let watch = Watch { abandoned: Arc::clone(abandoned), deadline };
        send(request, watch).unwrap_or_else(|error| (Usage::default(), Err(explain(request, &error))))
    };
    loop {
        let (usage, outcome) = attempt(&request);
        match outcome.as_ref().err().and_then(|failure| failure.doubt) {
            Some(Doubt::TooLong) if let Some(shorter) = request.shortened() => request = shorter,
            // One tenant's text must not pause the endpoint for all.
            Some(Doubt::Forbidden) if request.harmless().is_some_and(|harmless| attempt(&harmless).1.is_ok()) => {
                return (usage, Err(Failure::new(Fault::Rejected, format!("{} (HTTP 403)", FILTERED.0), FILTERED.1)));
            }
            _ => return (usage, outcome),
        }
    }
}

/// A new thread inherits the mask. The server's signal handlers must only ever run on its main thread.
#[allow(unsafe_code)]
fn with_signals_blocked<T>(work: impl FnOnce() -> T) -> T {
    // SAFETY: both sets are plain data that outlive the calls, and the caller's mask is put back.
    unsafe {
        let (mut all, mut before) = (std::mem::zeroed(), std::mem::zeroed());
        libc::sigfillset(&mut all);
        libc::pthread_sigmask(libc::SIG_SETMASK, &all, &mut before);
        let result = work();
        libc::pthread_sigmask(libc::SIG_SETMASK, &before, std::ptr::null_mut());
        result
    }
}

fn system_roots() -> RootCerts {
    static ROOTS: OnceLock<RootCerts> = OnceLock::new();
    let load = || {
        let found = rustls_native_certs::load_native_certs().certs;
        RootCerts::new_with_certs(&found.iter().map(|der| Certificate::from_der(der).to_owned()).collect::<Vec<_>>())
    };
    ROOTS.get_or_init(load).clone()
}

fn send(request: &Request, watch: Watch) -> Result<(Usage, Result<Output, Failure>), ureq::Error> {
    let is_plain = request.url.starts_with("http:");
    // Deprecated for lacking post-quantum key exchange, but the alternative is a far larger C library.
    #[allow(deprecated)]
    let provider = rustls::crypto::ring::default_provider();
    let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(Arc::new(provider)).root_certs(if is_plain {
        RootCerts::new_with_certs(&[])
    } else {
        system_roots()
    });
    let config = Agent::config_builder()
        .http_status_as_error(false)
        .max_redirects(0)
        .proxy(request.proxy.clone())
        .user_agent(concat!("memory/", env!("CARGO_PKG_VERSION")))
        .timeout_global(Some(request.timeout))
        .timeout_resolve(Some(CONNECT))
        .timeout_connect(Some(CONNECT))
        .tls_config(tls.build());
    let connector =
        ().chain(ConnectProxyConnector::default())
            .chain(TcpConnector::default())
            .chain(watch)
            .chain(RustlsConnector::default());
    let agent = Agent::with_parts(config.build(), connector, DefaultResolver::default());

    let post = request.headers.iter().fold(agent.post(&request.url), |post, (name, value)| post.header(*name, value));
    let (head, mut body) = post.send(&request.body)?.into_parts();
    let body = body.with_config().limit(request.most_reply_bytes()).read_to_vec()?;
    Ok(request.read(head.status.as_u16(), &head.headers, &body))
}

fn explain(request: &Request, error: &ureq::Error) -> Failure {
    let unreachable = |cause: &dyn std::fmt::Display| {
        let hint = "Check the url, and that the database's host can reach it.";
        Failure::new(Fault::Unavailable, format!("cannot reach the endpoint: {cause}"), hint)
    };
    let untrusted = |cause: &rustls::Error| {
        let hint = "Check the url, and that the system's certificate store trusts the server.";
        Failure::new(Fault::Misconfigured, format!("TLS failed: {cause}"), hint)
    };
    match error {
        ureq::Error::Timeout(Timeout::Resolve | Timeout::Connect) => unreachable(&"connecting timed out"),
        ureq::Error::Timeout(_) => {
            let message = format!("timed out after {} s without a complete reply", request.timeout.as_secs());
            Failure::new(Fault::Flaky, message, "Try again, or raise the endpoint's option timeout_seconds.")
        }
        ureq::Error::BodyExceedsLimit(bytes) => Failure::bad_reply(format!("the reply is larger than {bytes} bytes")),
        ureq::Error::Rustls(cause) => untrusted(cause),
        ureq::Error::Io(cause) => {
            cause.get_ref().and_then(|inner| inner.downcast_ref()).map_or_else(|| unreachable(cause), untrusted)
        }
        ureq::Error::ConnectProxyFailed(_) => unreachable(&"the proxy refused"),
        ureq::Error::HostNotFound => unreachable(&"the host is unknown"),
        _ => unreachable(&"it does not speak HTTP"),
    }
}

/// Sits under TLS, so that every wait for the peer, however it drips, sees the deadline and a hang-up.
#[derive(Clone, Debug)]
struct Watch {
    abandoned: Arc<AtomicBool>,
    deadline: Instant,
}

#[derive(Debug)]
struct Watched<T>(T, Watch);

impl Watch {
    fn check(&self) -> Result<(), ureq::Error> {
        match self.abandoned.load(Ordering::Relaxed) || Instant::now() > self.deadline {
            true => Err(ureq::Error::Timeout(Timeout::Global)),
            false => Ok(()),
        }
    }
}

impl<T: Transport> Connector<T> for Watch {
    type Out = Watched<T>;

    fn connect(&self, _: &ConnectionDetails, chained: Option<T>) -> Result<Option<Watched<T>>, ureq::Error> {
        Ok(chained.map(|transport| Watched(transport, self.clone())))
    }
}

impl<T: Transport> Transport for Watched<T> {
    fn buffers(&mut self) -> &mut dyn Buffers {
        self.0.buffers()
    }

    fn transmit_output(&mut self, amount: usize, timeout: NextTimeout) -> Result<(), ureq::Error> {
        self.1.check()?;
        self.0.transmit_output(amount, timeout)
    }

    fn await_input(&mut self, timeout: NextTimeout) -> Result<bool, ureq::Error> {
        loop {
            self.1.check()?;
            match self.0.await_input(NextTimeout { after: SLICE.into(), ..timeout }) {
                Err(ureq::Error::Timeout(_)) => {}
                Err(ureq::Error::Io(cause)) if cause.kind() == std::io::ErrorKind::Interrupted => {}
                outcome => return outcome,
            }
        }
    }

    fn is_open(&mut self) -> bool {
        self.0.is_open()
    }
}
