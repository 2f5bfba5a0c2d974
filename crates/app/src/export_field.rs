//! One field of a member's download, as a stream of JSON. A list is read a page at a time, and never held whole.

use std::future::ready;
use std::sync::Arc;
use std::time::Duration;

use futures_util::stream::{self, BoxStream};
use futures_util::{Stream, StreamExt, TryStreamExt};
use jishi_kernel::page::{Page, PageRequest, pages_of};
use jishi_kernel::{Error, Result};
use jishi_platform::workers::WorkerPool;
use serde::Serialize;

use crate::App;

const ROWS_PER_PAGE: i64 = 256;

/// A long draft or post can take tens of milliseconds to encode, which no thread that serves requests can spare.
static ENCODING: WorkerPool = WorkerPool::new("downloads", 1, Duration::from_secs(10));

pub(crate) struct ExportField {
    pub name: &'static str,
    /// The JSON of its value, in chunks.
    pub chunks: BoxStream<'static, Result<Vec<u8>>>,
}

impl ExportField {
    pub fn value(name: &'static str, value: &impl Serialize) -> Result<Self> {
        let json = serde_json::to_vec(value).map_err(Error::internal)?;
        Ok(Self { name, chunks: stream::iter([Ok(json)]).boxed() })
    }

    /// A list whose pages `fetch` reads.
    pub fn paged<T: Serialize + Send + 'static, F: Future<Output = Result<Page<T>>> + Send + 'static>(
        name: &'static str,
        app: &Arc<App>,
        fetch: impl Fn(Arc<App>, PageRequest) -> F + Send + 'static,
    ) -> Self {
        let app = app.clone();
        Self::pages(name, pages_of(ROWS_PER_PAGE, move |page| fetch(app.clone(), page)))
    }

    /// A list whose items are so large that they are read one at a time.
    pub fn items<T: Serialize + Send + 'static>(
        name: &'static str,
        items: impl Stream<Item = Result<T>> + Send + 'static,
    ) -> Self {
        Self::pages(name, items.map_ok(|item| vec![item]))
    }

    /// A list with a chunk for each page.
    pub fn pages<T: Serialize + Send + 'static>(
        name: &'static str,
        pages: impl Stream<Item = Result<Vec<T>>> + Send + 'static,
    ) -> Self {
        let pages = pages.try_filter(|page| ready(!page.is_empty())).enumerate();
        let items = pages.then(|(number, page)| async move {
            let page = page?;
            ENCODING.run(move || encode(&page, number == 0)).await?
        });
        let chunks = stream::iter([Ok(b"[".into())]).chain(items).chain(stream::iter([Ok(b"]".into())]));
        Self { name, chunks: chunks.boxed() }
    }
}

fn encode(page: &[impl Serialize], is_first: bool) -> Result<Vec<u8>> {
    let mut chunk = Vec::new();
    let mut separator: &[u8] = if is_first { b"" } else { b"," };
    for item in page {
        chunk.extend(std::mem::replace(&mut separator, b","));
        serde_json::to_writer(&mut chunk, item).map_err(Error::internal)?;
    }
    Ok(chunk)
}
