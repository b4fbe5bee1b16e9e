use std::time::Instant;

use memory_core::{BUILT_IN, Code, Error, Json, Result, limits, pattern};
use memory_llm::tasks::rewrite;
use memory_llm::{Endpoint, Options};
use serde::Deserialize;

use super::status::Item;
use crate::access::superuser;
use crate::endpoints::{self, Ask, Calls, invalid, models};
use crate::pg::{self, Args, Db, export};
use crate::store;

export!(mem_set_endpoint, mem_drop_endpoint, mem_test_endpoint, mem_set_embedding_model);

const MOST_OPTION_BYTES: usize = 64 * 1024;

/// Whoever defines an endpoint has the server read a file or a variable and send it to a host of their choice.
fn mem_set_endpoint(args: &Args) -> Result<()> {
    superuser("define an endpoint")?;
    let endpoint = Endpoint {
        hides_secrets: true,
        name: args.get("name")?,
        provider: args.get::<String>("provider")?.parse().map_err(invalid)?,
        url: args.get("url")?,
        model: args.get("model")?,
        key_env: args.get("key_env")?,
        options: args.options::<Options>()?,
    };
    let (Endpoint { name, provider, url, model, key_env, .. }, options) =
        (&endpoint, args.get_or("options", Json::default())?);
    limits::name("name", name)?;
    limits::name("model", model)?;
    limits::note("url", Some(url))?;
    limits::at_most("options", options.text().len(), MOST_OPTION_BYTES, "bytes")?;
    if name == BUILT_IN {
        return Err(Error::invalid(format!("\"{BUILT_IN}\" stands for the built-in steps"), "Choose another name."));
    }
    endpoint.check().map_err(invalid)?;
    endpoint.options.containers.iter().flatten().try_for_each(|allowed| pattern::check("containers", allowed))?;
    Db::write(|db| {
        if embeds_with(db, name).is_some_and(|in_use| in_use != *model) {
            return Err(still_embeds(name));
        }
        store::endpoints::set(db, name, provider.name(), url, model, key_env.as_deref(), &options);
        endpoints::resume(db, name);
        Ok(())
    })
}

fn mem_drop_endpoint(args: &Args) -> Result<()> {
    superuser("drop an endpoint")?;
    args.no_options()?;
    let name: String = args.get("name")?;
    Db::write(|db| {
        endpoints::named(db, &name)?;
        if let Some(containers) = store::endpoints::chosen_by(db, &name) {
            let message = format!("the settings of \"{containers}\" name endpoint \"{name}\"");
            return Err(Error::new(
                Code::WrongState,
                message,
                "Change them with mem_configure; see memory.configuration.",
            ));
        }
        if embeds_with(db, &name).is_some() {
            return Err(still_embeds(&name));
        }
        endpoints::resume(db, &name);
        store::endpoints::remove(db, &name);
        store::endpoints::drop_calls(db, &name);
        Ok(())
    })
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TestOptions {
    embedding: Option<bool>,
}

fn mem_test_endpoint(args: &Args) -> Result<Vec<Item>> {
    superuser("test an endpoint")?;
    let TestOptions { embedding } = args.options()?;
    let name: String = args.get("name")?;
    Db::write(|db| {
        let endpoint = endpoints::named(db, &name)?.endpoint;
        let (item, ask) = if embedding.unwrap_or_else(|| embeds_with(db, &name).is_some()) {
            let size = |output: memory_llm::Output| Ok(format!("{} dimensions", output.vectors().concat().len()));
            ("embedding", Ask::new(endpoint.embed(&["A test."], false), size))
        } else {
            let prompt = rewrite::prompt("where do I live?", endpoint.prompt_tokens());
            ("chat", Ask::chat(&endpoint, &prompt, |text| rewrite::read(text).map(|_| "valid JSON".to_owned())))
        };
        let (mut calls, started) = (Calls::new(&endpoint, "test"), Instant::now());
        let outcome = calls.ask(vec![ask], &mut pg::poll).remove(0);
        calls.record(db);
        if outcome.is_ok() && !pg::is_read_only() {
            endpoints::resume(db, &name);
        }
        // The request held nobody's text, so the provider's explanation can be shown.
        let outcome = outcome.map(|got| format!("{got} in {} ms", started.elapsed().as_millis())).map_err(|failure| {
            let detail = failure.detail.as_ref().map_or(String::new(), |detail| format!(": {detail}"));
            Error::new(Code::Endpoint, format!("{failure}{detail}"), failure.hint)
        });
        Ok(vec![Item::checked(item, outcome)])
    })
}

fn mem_set_embedding_model(args: &Args) -> Result<i64> {
    superuser("change the embedding model")?;
    args.no_options()?;
    let endpoint: String = args.get("endpoint")?;
    Db::write(|db| models::activate(db, &endpoint))
}

/// The model whose stored vectors this endpoint answers for.
fn embeds_with(db: &Db, endpoint: &str) -> Option<String> {
    store::models::in_use_at(db, endpoint)
}

fn still_embeds(endpoint: &str) -> Error {
    let hint =
        "Define another endpoint, pass it to mem_set_embedding_model, and wait until every container has switched.";
    Error::new(Code::WrongState, format!("stored vectors come from the model of endpoint \"{endpoint}\""), hint)
}
