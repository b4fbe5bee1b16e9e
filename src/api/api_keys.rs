use memory_core::{Access, Code, Error, Result, Time, limits, pattern};
use serde::Deserialize;
use sha2::{Digest, Sha256};
use uuid::Uuid;

use crate::access;
use crate::pg::{self, Args, CopiedRow, Db, citus, export, record};
use crate::store::{self, ApiKey};

export!(mem_create_api_key, mem_revoke_api_key, mem_check_api_key);

const MOST_PATTERNS: i64 = 1_000;
const MOST_REQUESTS: i64 = 1_000_000_000;
const MINUTE_MS: i64 = 60_000;
const DAY_MS: i64 = 24 * 60 * MINUTE_MS;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct KeyOptions {
    rate_limit: Option<i64>,
    rate_window_ms: Option<i64>,
}

record! {
    /// `memory.new_api_key`
    struct NewKey { id: Uuid, secret: String }
}

fn mem_create_api_key(args: &Args) -> Result<Vec<NewKey>> {
    let KeyOptions { rate_limit, rate_window_ms } = args.options()?;
    let window = rate_window_ms.unwrap_or(MINUTE_MS);
    let name: String = args.get("name")?;
    let containers = args.get_or("containers", vec![pattern::EVERYTHING.to_owned()])?;
    let access = args.get_or("access", Access::Write)?;
    let expires_at: Option<Time> = args.get("expires_at")?;

    limits::name("name", &name)?;
    limits::time("expires_at", expires_at)?;
    limits::count("the number of containers", containers.len() as i64, MOST_PATTERNS)?;
    limits::count("rate_window_ms", window, DAY_MS)?;
    rate_limit.map(|limit| limits::count("rate_limit", limit, MOST_REQUESTS)).transpose()?;
    if access == Access::Admin {
        return Err(Error::invalid("a key cannot have admin access", "Give read or write."));
    }
    for wanted in &containers {
        pattern::check("containers", wanted)?;
        if pg::scope().is_some_and(|scope| !pattern::includes(&scope, wanted)) {
            let message = format!("\"{wanted}\" is outside memory.scope");
            return Err(Error::new(Code::Denied, message, "Name only containers inside the scope, or reset it."));
        }
    }
    Db::write(|db| {
        citus::require_coordinator(db, "make a key")?;
        access::roles::reconcile(db);
        let (id, secret) = (store::new_id(), store::api_keys::make_secret(db).ok_or_else(pg::out_of_date)?);
        let (digest, role, role_name) = (Sha256::digest(&secret).to_vec(), db.caller(), pg::role_name(db.caller()));
        let key = ApiKey {
            id,
            digest,
            role,
            role_name,
            name,
            containers,
            access,
            rate_limit,
            rate_window_ms: window,
            expires_at,
        };
        store::api_keys::create(db, &key);
        Ok(vec![NewKey { id, secret }])
    })
}

fn mem_revoke_api_key(args: &Args) -> Result<()> {
    args.no_options()?;
    let id: Uuid = args.get("id")?;
    Db::write(|db| match store::api_keys::is_held_by(db, id, db.caller()) {
        Some(is_held) if is_held || pg::owns_database(db.caller()) => {
            store::api_keys::revoke(db, id, pg::now());
            Ok(())
        }
        _ => Err(Error::new(Code::NotFound, format!("there is no API key {id}"), "memory.api_keys lists yours.")),
    })
}

fn mem_check_api_key(args: &Args) -> Result<Vec<CopiedRow>> {
    args.no_options()?;
    let digest: Vec<u8> = args.get("digest")?;
    Db::read(|db| Ok(store::api_keys::check(db, &digest, db.caller())))
}
