//! The trade bill: one day's payments and refunds, as WeChat Pay counted them.

use std::time::Duration;

use aws_lc_rs::digest::{Context, SHA1_FOR_LEGACY_USE_ONLY};
use jiff::civil::Date;
use jishi_kernel::{Cents, boxed};
use reqwest::Method;
use serde::Deserialize;
use url::{Position, Url};

use super::client::Pay;
use crate::error::{Result, WechatError};
use crate::transport::{target, unexpected_status};

/// A link works for five minutes.
const DOWNLOAD_TIMEOUT: Duration = Duration::from_secs(300);
/// About three million entries.
const MAX_BILL_BYTES: usize = 1 << 30;
const MAX_LINE_BYTES: usize = 1 << 16;

#[derive(Clone, Debug, PartialEq)]
pub struct BillEntry {
    pub kind: BillEntryKind,
    pub out_trade_no: String,
    pub transaction_id: String,
    pub amount: Cents,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BillEntryKind {
    /// On the day that it was paid.
    Payment,
    /// On the day that it was accepted, however it ended.
    Refund,
}

#[derive(Deserialize)]
struct Link {
    download_url: String,
    hash_value: String,
}

#[boxed]
impl Pay {
    /// This mini-program's entries of a day in Beijing. A bill is ready at 10:00 the next day, and kept for three months.
    pub async fn trade_bill(&self, day: Date) -> Result<Vec<BillEntry>> {
        let target = target("/v3/bill/tradebill", &[("bill_date", &day.to_string()), ("bill_type", "ALL")]);
        let outcome = match self.call(Method::GET, &target, None).await.and_then(|reply| reply.json()) {
            Ok(link) => self.download(link).await,
            Err(error) if error.is(&["NO_STATEMENT_EXIST"]) => Ok(Vec::new()),
            Err(error) => Err(error),
        };
        self.health.record("pay_bill", outcome)
    }

    /// The file has no signature. Its hash came in the signed reply.
    async fn download(&self, link: Link) -> Result<Vec<BillEntry>> {
        let url = Url::parse(&link.download_url).map_err(|_| WechatError::unreadable())?;
        // Without the link's host, so that the download also goes through a proxy.
        let request = self.signed(Method::GET, &url[Position::BeforePath..Position::AfterQuery], None)?;
        let sent =
            tokio::time::timeout(DOWNLOAD_TIMEOUT / 10, request.timeout(DOWNLOAD_TIMEOUT).send()).await;
        let mut response =
            sent.map_err(|_| WechatError::Unavailable("the download did not start".into()))??;
        if !response.status().is_success() {
            return Err(unexpected_status(response.status()));
        }
        let mut hash = Context::new(&SHA1_FOR_LEGACY_USE_ONLY);
        let mut parser = BillParser::new(&self.app_id);
        while let Some(chunk) = response.chunk().await? {
            hash.update(&chunk);
            parser.push(&chunk).ok_or_else(WechatError::unreadable)?;
        }
        if !hex::encode(hash.finish().as_ref()).eq_ignore_ascii_case(&link.hash_value) {
            return Err(WechatError::NotGenuine("the bill does not have the hash that WeChat Pay gave"));
        }
        parser.finish().ok_or_else(WechatError::unreadable)
    }
}

/// A bill has a header, the entries, a second header, and totals. Each value starts with a backtick, and none is quoted.
struct BillParser<'a> {
    app_id: &'a str,
    read_bytes: usize,
    line: Vec<u8>,
    names: Vec<String>,
    has_reached_totals: bool,
    entries: Vec<BillEntry>,
}

impl<'a> BillParser<'a> {
    fn new(app_id: &'a str) -> Self {
        Self {
            app_id,
            read_bytes: 0,
            line: Vec::new(),
            names: Vec::new(),
            has_reached_totals: false,
            entries: Vec::new(),
        }
    }

    fn push(&mut self, chunk: &[u8]) -> Option<()> {
        self.read_bytes += chunk.len();
        for part in chunk.split_inclusive(|byte| *byte == b'\n') {
            self.line.extend_from_slice(part);
            if self.line.len() > MAX_LINE_BYTES || self.read_bytes > MAX_BILL_BYTES {
                return None;
            }
            if part.ends_with(b"\n") {
                let line = std::mem::take(&mut self.line);
                self.read_line(String::from_utf8_lossy(&line).trim_start_matches('\u{feff}').trim())?;
            }
        }
        Some(())
    }

    fn finish(self) -> Option<Vec<BillEntry>> {
        self.has_reached_totals.then_some(self.entries)
    }

    fn read_line(&mut self, line: &str) -> Option<()> {
        if line.is_empty() || self.has_reached_totals {
            return Some(());
        }
        match line.strip_prefix('`') {
            Some(values) => self.read_entry(&Vec::from_iter(values.split(",`")))?,
            None if self.names.is_empty() => self.names = line.split(',').map(str::to_owned).collect(),
            None => self.has_reached_totals = true,
        }
        Some(())
    }

    fn read_entry(&mut self, values: &[&str]) -> Option<()> {
        let position = |name: &str| self.names.iter().position(|own| own == name);
        let description = position("商品名称")?;
        let surplus = values.len().checked_sub(self.names.len())?;
        // A description may contain the separator, which moves the values after it.
        let value = |name| position(name).map(|at| values[if at > description { at + surplus } else { at }]);
        if value("公众账号ID")? != self.app_id {
            return Some(());
        }
        // The first column of each pair includes WeChat's coupons. The bills of some merchants lack it.
        let (kind, amount) = match value("交易状态")? {
            "SUCCESS" => {
                (BillEntryKind::Payment, value("订单金额").or(value("应结订单金额")).or(value("总金额")))
            }
            "REFUND" => (BillEntryKind::Refund, value("申请退款金额").or(value("退款金额"))),
            _ => return Some(()),
        };
        let entry = BillEntry {
            kind,
            out_trade_no: value("商户订单号")?.to_owned(),
            transaction_id: value("微信订单号")?.to_owned(),
            amount: cents_of(amount?)?,
        };
        self.entries.push(entry);
        Some(())
    }
}

/// From yuan, such as `19.90`, and never through a float.
fn cents_of(yuan: &str) -> Option<Cents> {
    let (whole, fraction) = yuan.split_once('.').unwrap_or((yuan, ""));
    if fraction.len() > 2 || whole.is_empty() {
        return None;
    }
    format!("{whole}{fraction:0<2}").parse().ok().map(Cents)
}

#[cfg(test)]
mod tests {
    use super::*;

    const BILL: &str = "\u{feff}公众账号ID,微信订单号,商户订单号,交易状态,应结订单金额,商品名称,订单金额,申请退款金额\r\n\
        `wx1,`42001,`JS1,`SUCCESS,`18.90,`火锅,`双人,`19.90,`0.00\r\n\
        `wx2,`42002,`A2,`SUCCESS,`5.00,`别家的,`5.00,`0.00\r\n\
        `wx1,`42001,`JS1,`REFUND,`0.00,`火锅,`0.00,`19.9\r\n\
        总交易单数,应结订单总金额\r\n`3,`23.90";

    fn parse(text: &str) -> Option<Vec<(BillEntryKind, i64)>> {
        let mut parser = BillParser::new("wx1");
        text.as_bytes().chunks(5).try_for_each(|chunk| parser.push(chunk))?;
        Some(parser.finish()?.iter().map(|entry| (entry.kind, entry.amount.0)).collect())
    }

    #[test]
    fn a_bill_gives_the_whole_amounts_of_this_mini_program() {
        assert_eq!(parse(BILL), Some(vec![(BillEntryKind::Payment, 1990), (BillEntryKind::Refund, 1990)]));
    }

    #[test]
    fn a_bill_that_is_cut_short_or_has_a_bad_amount_is_not_read() {
        assert_eq!(parse(&BILL[..BILL.find("总交易单数").unwrap()]), None);
        assert_eq!(parse(&BILL.replace("19.90", "19.905")), None);
    }
}
