//! The engine for large sites: OpenSearch or Elasticsearch, through the part of the REST API that both have.
//!
//! Each generation is an index `NAME-NUMBER` with two aliases. `NAME` says which generation counts. Writes go to
//! `NAME-NUMBER-writer` and require an alias, so a late write to a removed index fails, and does not create it again.

mod client;
mod syntax;

use std::ops::RangeInclusive;

use jishi_kernel::{Error, Result, boxed};
use jishi_platform::Platform;
use reqwest::header::CONTENT_TYPE;
use reqwest::{Method, StatusCode};
use serde_json::{Value, json};

use self::client::{Client, WRITE_TIMEOUT, failure};
use crate::document::Collection;
use crate::engine::{
    Batch, Checkpoint, Engine, Scan, Scanned, another_write_came_first, new_generation_number,
};
use crate::errors;
use crate::settings::Cluster;

/// The revision of an index whose document `progress` is yet to be made.
const FIRST_REVISION: &str = "op_type=create";

pub struct OpenSearch {
    client: Client,
    name: String,
}

/// The parameters with which a write succeeds only if the document is still as in `reply`.
fn revision_in(reply: &Value) -> String {
    format!("if_seq_no={}&if_primary_term={}", reply["_seq_no"], reply["_primary_term"])
}

/// Only a 400 blames the document. Any other fault, such as a full queue or disk, is an error, and is tried again.
fn refusals_in(reply: &Value, sent: &[(i64, String)]) -> Result<Vec<(i64, String)>> {
    let items = reply["items"].as_array().filter(|items| items.len() == sent.len());
    let items = items.ok_or_else(|| failure("its reply to a bulk request cannot be read"))?;
    let mut refused = Vec::new();
    for (item, (id, _)) in items.iter().zip(sent) {
        let outcome = &item["index"];
        match outcome["error"]["type"].as_str() {
            // A conflict means that a later version is stored already.
            None | Some("version_conflict_engine_exception") => {}
            Some("index_not_found_exception") => return Err(another_write_came_first()),
            Some(fault) if outcome["status"] == 400 => refused.push((*id, fault.to_owned())),
            Some(fault) => return Err(failure(format!("it did not store a document: {fault}"))),
        }
    }
    Ok(refused)
}

impl OpenSearch {
    pub fn new(platform: &Platform, cluster: &Cluster) -> Result<Self> {
        Ok(Self { client: Client::new(platform, cluster)?, name: cluster.index.clone() })
    }

    /// Keeps Jishi from writing to, or removing, an index that it did not make.
    fn require_own(&self, index: &str) -> Result<()> {
        let number = index.strip_prefix(&self.name).and_then(|rest| rest.strip_prefix('-'));
        match number.is_some_and(|number| number.parse::<u128>().is_ok()) {
            true => Ok(()),
            false => {
                Err(failure(format!("the name {} belongs to another index; change search_index", self.name)))
            }
        }
    }

    /// A document that is refused for good is left out, so that it does not stop the feeding of all others.
    async fn write_batch(&self, generation: &str, batch: Batch) -> Result<()> {
        let collection = batch.collection.name;
        let version = batch.version;
        let items =
            tokio::task::spawn_blocking(move || syntax::bulk_items(&batch)).await.map_err(Error::internal)?;
        let mut placeholders = Vec::new();
        for (id, fault) in self.write_items(generation, &items).await? {
            tracing::warn!(
                collection,
                id,
                fault,
                "the search engine refused a document, so it cannot be found"
            );
            placeholders.push(syntax::placeholder(collection, id, version));
        }
        match self.write_items(generation, &placeholders).await?.pop() {
            Some((_, fault)) => Err(failure(format!("it refuses every document: {fault}"))),
            None => Ok(()),
        }
    }

    /// Returns the ids that were refused for good, each with the kind of fault.
    async fn write_items(&self, generation: &str, items: &[(i64, String)]) -> Result<Vec<(i64, String)>> {
        let path = format!(
            "{generation}-writer/_bulk?require_alias=true&refresh=true\
             &filter_path=items.*.status,items.*.error.type"
        );
        let mut refused = Vec::new();
        let mut waiting = Vec::from_iter((!items.is_empty()).then_some(items));
        while let Some(part) = waiting.pop() {
            let lines = String::from_iter(part.iter().map(|(_, lines)| lines.as_str()));
            let request =
                self.client.request(Method::POST, &path).header(CONTENT_TYPE, "application/x-ndjson");
            let reply = self.client.send(request.body(lines).timeout(WRITE_TIMEOUT)).await?;
            match (reply.status, part) {
                (StatusCode::PAYLOAD_TOO_LARGE, [(id, _)]) => refused.push((*id, "too large".to_owned())),
                (StatusCode::PAYLOAD_TOO_LARGE, _) => waiting.extend(part.chunks(part.len().div_ceil(2))),
                _ => refused.extend(refusals_in(&reply.require_success()?, part)?),
            }
        }
        Ok(refused)
    }

    /// Returns the id of each hit, with its value of `field`.
    async fn search(&self, at: &Checkpoint, search: Search<'_>) -> Result<Vec<(i64, i64)>> {
        let mut filter = vec![
            json!({"term": {"collection": search.collection.name}}),
            json!({"range": {"id": {"gte": search.ids.start(), "lte": search.ids.end()}}}),
        ];
        filter.extend(search.query);
        let body = json!({
            "query": {"bool": {"filter": filter}},
            "sort": [{"id": if search.is_descending { "desc" } else { "asc" }}],
            "size": search.limit,
            "_source": [search.field],
            "track_total_hits": false,
            "timeout": "2s",
        });
        let path = format!("{}/_search?allow_partial_search_results=false", at.generation);
        let reply = self.client.send(self.client.request(Method::POST, &path).json(&body)).await?;
        if reply.status == StatusCode::NOT_FOUND {
            return Err(errors::index_is_building());
        }
        let reply = reply.require_success()?;
        if reply["timed_out"] != false || reply["_shards"]["failed"] != 0 {
            return Err(failure("it gave only a part of the answer"));
        }
        let read_hit = |hit: &Value| hit["sort"][0].as_i64().zip(hit["_source"][search.field].as_i64());
        let hits = reply["hits"]["hits"].as_array().and_then(|hits| hits.iter().map(read_hit).collect());
        hits.ok_or_else(|| failure("its hits cannot be read"))
    }
}

struct Search<'a> {
    collection: Collection,
    query: Option<Value>,
    ids: RangeInclusive<i64>,
    is_descending: bool,
    limit: usize,
    field: &'a str,
}

#[boxed]
impl Engine for OpenSearch {
    async fn checkpoint(&self) -> Result<Option<Checkpoint>> {
        let request = self.client.request(Method::GET, &format!("{}/_doc/progress", self.name));
        let reply = self.client.send(request).await?;
        if reply.json["error"]["type"] == "index_not_found_exception" {
            return Ok(None);
        }
        let is_new = reply.json["found"] == false;
        let json = if is_new { reply.json } else { reply.require_success()? };
        let generation =
            json["_index"].as_str().ok_or_else(|| failure("it does not answer as OpenSearch does"))?;
        self.require_own(generation)?;
        Ok(Some(Checkpoint {
            generation: generation.to_owned(),
            revision: if is_new { FIRST_REVISION.to_owned() } else { revision_in(&json) },
            note: (!is_new).then(|| json["_source"]["note"].as_str().unwrap_or_default().to_owned()),
        }))
    }

    async fn recreate(&self) -> Result<()> {
        let aliased =
            self.client.send(self.client.request(Method::GET, &format!("_alias/{}", self.name))).await?;
        if aliased.status != StatusCode::NOT_FOUND {
            let indexes = aliased.require_success()?;
            for old in indexes.as_object().into_iter().flat_map(|indexes| indexes.keys()) {
                self.require_own(old)?;
                let delete = self.client.request(Method::DELETE, &format!("{old}?ignore_unavailable=true"));
                self.client.send(delete.timeout(WRITE_TIMEOUT)).await?.require_success()?;
            }
        }
        let index = format!("{}-{}", self.name, new_generation_number());
        // An alias has one write index at most. So of two instances that come here together, one is refused.
        let aliases = json!({&self.name: {"is_write_index": true}, format!("{index}-writer"): {}});
        let body = json!({"mappings": syntax::mappings(), "aliases": aliases});
        let create = self.client.request(Method::PUT, &index).json(&body).timeout(WRITE_TIMEOUT);
        match self.client.send(create).await?.require_success() {
            Err(error) if self.checkpoint().await?.is_none() => Err(error),
            _ => Ok(()),
        }
    }

    async fn write(&self, from: &Checkpoint, batch: Option<Batch>, note: String) -> Result<Checkpoint> {
        if let Some(batch) = batch {
            self.write_batch(&from.generation, batch).await?;
        }
        // The versions of the documents keep their order, so only a new note needs the check.
        if from.note.as_ref() == Some(&note) {
            return Ok(from.clone());
        }
        let path = format!("{}-writer/_doc/progress?require_alias=true&{}", from.generation, from.revision);
        let reply =
            self.client.send(self.client.request(Method::PUT, &path).json(&json!({"note": note}))).await?;
        if matches!(reply.status, StatusCode::CONFLICT | StatusCode::NOT_FOUND) {
            return Err(another_write_came_first());
        }
        Ok(Checkpoint { revision: revision_in(&reply.require_success()?), note: Some(note), ..from.clone() })
    }

    /// The cluster decides when it merges its segments.
    async fn purge(&self, _: &Checkpoint) -> Result<()> {
        Ok(())
    }

    async fn scan(&self, at: &Checkpoint, scan: Scan<'_>) -> Result<Scanned> {
        let Scan { collection, condition, ids, is_descending, limit, .. } = scan;
        let query = Some(syntax::query_of(condition));
        let search = Search { collection, query, ids, is_descending, limit, field: "size_bytes" };
        Ok(Scanned { hits: self.search(at, search).await?, stopped_at: None })
    }

    async fn fingerprints(
        &self,
        at: &Checkpoint,
        collection: Collection,
        ids: RangeInclusive<i64>,
        limit: usize,
    ) -> Result<Vec<(i64, i64)>> {
        let search =
            Search { collection, query: None, ids, is_descending: false, limit, field: "fingerprint" };
        self.search(at, search).await
    }

    async fn count_refused(&self, at: &Checkpoint) -> Result<i64> {
        let query = json!({"query": {"term": {"tags": syntax::REFUSED_TAG}}});
        let request = self.client.request(Method::POST, &format!("{}/_count", at.generation)).json(&query);
        let reply = self.client.send(request).await?.require_success()?;
        reply["count"].as_i64().ok_or_else(|| failure("its count cannot be read"))
    }

    /// The cluster checks its own files, and mends them from replicas.
    async fn is_damaged(&self) -> Result<bool> {
        Ok(false)
    }

    async fn close(&self) {}
}
