//! Sending requests, reading their replies, and counting both.

use memory_llm::{Endpoint, Exchange, Failure, Output, Prompt, Request};

use crate::jobs::Runner;
use crate::pg::{self, Db};
use crate::store::{self, CallCounts};

pub type Answer<T> = Result<T, Failure>;

/// A request, and how to read its reply.
pub struct Ask<'a, T> {
    request: Answer<Request>,
    read: Box<dyn FnOnce(Output) -> Answer<T> + 'a>,
}

impl<'a, T> Ask<'a, T> {
    pub fn new(request: Answer<Request>, read: impl FnOnce(Output) -> Answer<T> + 'a) -> Self {
        Ask { request, read: Box::new(read) }
    }

    pub fn chat(endpoint: &Endpoint, prompt: &Prompt, read: impl FnOnce(&str) -> Answer<T> + 'a) -> Self {
        Ask::new(endpoint.chat(prompt), |output| read(output.text()))
    }
}

/// What has been sent to one endpoint for one task.
pub struct Calls<'a> {
    endpoint: &'a Endpoint,
    task: &'a str,
    counts: CallCounts,
}

impl<'a> Calls<'a> {
    pub fn new(endpoint: &'a Endpoint, task: &'a str) -> Self {
        Calls { endpoint, task, counts: CallCounts::default() }
    }

    pub fn ask<T>(&mut self, asks: Vec<Ask<T>>, poll: &mut dyn FnMut()) -> Vec<Answer<T>> {
        let (requests, readers): (Vec<_>, Vec<_>) = asks.into_iter().map(|ask| (ask.request, ask.read)).unzip();
        let exchanges = memory_llm::run(requests, self.endpoint.concurrency(), poll);
        let mut answers = Vec::new();
        for (Exchange { outcome, usage, elapsed }, read) in exchanges.into_iter().zip(readers) {
            let answer = outcome.and_then(read);
            if let Some(elapsed) = elapsed {
                self.counts.calls += 1;
                self.counts.failures += i64::from(answer.is_err());
                self.counts.input_tokens += i64::from(usage.input_tokens);
                self.counts.output_tokens += i64::from(usage.output_tokens);
                self.counts.milliseconds += elapsed.as_secs_f64() * 1000.0;
            }
            if let Err(failure) = &answer {
                self.counts.error = Some(format!("{}: {failure}", self.task));
            }
            answers.push(answer);
        }
        answers
    }

    /// Best effort: nothing is counted where nothing can be written.
    pub fn record(&self, db: &Db) {
        if !pg::is_read_only() && (self.counts.calls > 0 || self.counts.error.is_some()) {
            let counts = CallCounts { called_at: Some(pg::clock()), ..self.counts.clone() };
            store::endpoints::record_calls(db, &self.endpoint.name, &counts);
        }
    }
}

/// Moves the calls that this server has logged into their endpoints' totals.
pub fn add_up_calls(runner: &Runner) -> memory_core::Result<bool> {
    runner.transaction(|db| {
        for (name, totals) in store::endpoints::take_calls(db) {
            store::endpoints::add_calls(db, &name, &totals);
        }
        Ok(false)
    })
}
