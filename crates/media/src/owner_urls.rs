//! The URLs that an upload's owner is given, which end with its key.

use jishi_kernel::{MediaId, Result, boxed};
use jishi_platform::db::Transaction;

use crate::Media;
use crate::keys::find_urls;
use crate::model::{Upload, UploadView};
use crate::urls::ROUTE;
use crate::uses::UploadList;

#[boxed]
impl Media {
    /// Its URLs work without a token, also while nothing public uses the upload.
    pub fn view_for_owner(&self, upload: &Upload) -> UploadView {
        let parameter = self.keys.parameter_of(upload.id);
        upload.view_with(|variant| format!("{}?{parameter}", self.urls.of(upload.id, variant)))
    }

    /// Such as `key=0f3a…`, for the query of another URL that shows the upload.
    pub fn key_parameter(&self, id: MediaId) -> String {
        self.keys.parameter_of(id)
    }

    /// Gives a key to each URL in stored, sanitised `html` that names an upload in `list`, and so one of its owner.
    pub async fn html_for_owner(
        &self,
        transaction: &mut Transaction,
        list: UploadList,
        html: &str,
    ) -> Result<String> {
        let held = if html.contains(ROUTE) { list.ids(transaction).await? } else { Vec::new() };
        // An attribute's value ends with a quote. A URL in the text is left as it was typed.
        let links = find_urls(html).filter(|link| html[link.end..].starts_with(['"', '?', '#']));
        let mut keyed = String::with_capacity(html.len());
        let mut copied = 0;
        for link in links.filter(|link| held.contains(&link.id)) {
            keyed.push_str(&html[copied..link.end]);
            keyed.push('?');
            keyed.push_str(&self.keys.parameter_of(link.id));
            copied = link.end;
            if html[link.end..].starts_with('?') {
                keyed.push_str("&amp;");
                copied += 1;
            }
        }
        Ok(keyed + &html[copied..])
    }
}
