//! Sending requests, reading their replies, and counting both.

use memory_llm::{Endpoint, Exchange, Failure, Output, Prompt, Request};

use crate::jobs::Runner;
use crate::pg::{self, Db, Record};
use crate::queries::endpoints as sql;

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
    sent: i64,
    failures: i64,
    input_tokens: i64,
    output_tokens: i64,
    milliseconds: f64,
    error: Option<String>,
}

impl<'a> Calls<'a> {
    pub fn new(endpoint: &'a Endpoint, task: &'a str) -> Self {
        let (sent, failures, input_tokens, output_tokens, milliseconds, error) = Default::default();
        Calls { endpoint, task, sent, failures, input_tokens, output_tokens, milliseconds, error }
    }

    pub fn ask<T>(&mut self, asks: Vec<Ask<T>>, poll: &mut dyn FnMut()) -> Vec<Answer<T>> {
        let (requests, readers): (Vec<_>, Vec<_>) = asks.into_iter().map(|ask| (ask.request, ask.read)).unzip();
        let exchanges = memory_llm::run(requests, self.endpoint.concurrency(), poll);
        let mut answers = Vec::new();
        for (Exchange { outcome, usage, elapsed }, read) in exchanges.into_iter().zip(readers) {
            let answer = outcome.and_then(read);
            if let Some(elapsed) = elapsed {
                self.sent += 1;
                self.failures += i64::from(answer.is_err());
                self.input_tokens += i64::from(usage.input_tokens);
                self.output_tokens += i64::from(usage.output_tokens);
                self.milliseconds += elapsed.as_secs_f64() * 1000.0;
            }
            if let Err(failure) = &answer {
                self.error = Some(format!("{}: {failure}", self.task));
            }
            answers.push(answer);
        }
        answers
    }

    /// Best effort: nothing is counted where nothing can be written.
    pub fn record(&self, db: &Db) {
        let Calls { endpoint, sent, failures, input_tokens, output_tokens, milliseconds, error, .. } = self;
        if pg::is_read_only() || (*sent == 0 && error.is_none()) {
            return;
        }
        let name = &endpoint.name;
        db.run(
            &sql::RECORD_CALLS,
            &[name, sent, failures, input_tokens, output_tokens, milliseconds, &pg::clock(), error],
        );
    }
}

/// Moves the calls that this server has logged into their endpoints' totals.
pub fn add_up_calls(runner: &Runner) -> memory_core::Result<bool> {
    runner.transaction(|db| {
        for totals in db.all(&sql::TAKE_CALLS, &[], pg::Row::copy) {
            db.run(&sql::ADD_CALLS, &totals.columns());
        }
        Ok(false)
    })
}
