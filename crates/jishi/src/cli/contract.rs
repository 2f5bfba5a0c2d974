use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use clap::Subcommand;
use reqwest::{Client, Method};
use serde_json::Value;
use url::Url;

use crate::config::Config;
use crate::contract::{Call, Contract, Findings};

const CALL_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Subcommand)]
pub enum Command {
    /// Test a running server against the fields that a consumer relies on. The token is JISHI_CONTRACT_TOKEN
    Check {
        /// TOML; see docs/contracts.md
        file: PathBuf,
        #[arg(long, default_value = "http://127.0.0.1:8080")]
        url: Url,
    },
}

impl Command {
    pub async fn run(self, config: Config) -> Result<ExitCode> {
        let Self::Check { file, url } = self;
        let contract = read(&file).with_context(|| format!("cannot use {}", file.display()))?;
        let builder = Client::builder().timeout(CALL_TIMEOUT).redirect(reqwest::redirect::Policy::none());
        // A machine without root certificates can still make plain calls.
        let client = if url.scheme() == "http" { builder.tls_certs_only([]) } else { builder }.build()?;
        let mut broken = 0;
        for call in &contract.calls {
            let findings = check(&client, &url, config.contract_token.as_deref(), call).await;
            let Findings { breaches, unseen } =
                findings.with_context(|| format!("{} got no answer", call.request))?;
            println!("{} {}", if breaches.is_empty() { "ok    " } else { "BROKEN" }, call.request);
            breaches.iter().for_each(|breach| println!("       {breach}"));
            unseen.iter().for_each(|path| println!("       note: {path} had no value to check"));
            broken += usize::from(!breaches.is_empty());
        }
        println!("{} calls, {broken} broken", contract.calls.len());
        Ok(ExitCode::from(u8::from(broken > 0)))
    }
}

fn read(file: &Path) -> Result<Contract> {
    let contract: Contract = toml::from_str(&std::fs::read_to_string(file)?)?;
    ensure!(!contract.calls.is_empty(), "it has no [[call]]");
    for call in &contract.calls {
        method_and_path(call)?;
        if let Some(path) = call.unsound_field() {
            bail!(
                "{path}: min and max are for numbers, and min_length and max_length for strings and arrays"
            );
        }
    }
    Ok(contract)
}

fn method_and_path(call: &Call) -> Result<(Method, &str)> {
    match call.request.split_once(' ') {
        Some((method @ ("GET" | "POST"), path)) if path.starts_with('/') => Ok((method.parse()?, path)),
        _ => bail!("{:?} must be GET or POST and a path, like GET /v1/members/1", call.request),
    }
}

async fn check(client: &Client, base: &Url, token: Option<&str>, call: &Call) -> Result<Findings> {
    let (method, path) = method_and_path(call)?;
    let request = client.request(method, format!("{}{path}", base.as_str().trim_end_matches('/')));
    let request = token.into_iter().fold(request, |request, token| request.bearer_auth(token));
    let response = call.body.iter().fold(request, |request, body| request.json(body)).send().await?;
    let status = response.status().as_u16();
    let reply = serde_json::from_slice::<Value>(&response.bytes().await?).unwrap_or_default();
    if status != call.status {
        let detail = reply["detail"].as_str().map(|detail| format!(": {detail}")).unwrap_or_default();
        return Ok(Findings {
            breaches: vec![format!("answered {status} instead of {}{detail}", call.status)],
            unseen: Vec::new(),
        });
    }
    Ok(call.judge(&reply))
}
