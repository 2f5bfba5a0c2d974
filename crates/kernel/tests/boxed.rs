//! `#[boxed]` rewrites signatures, so most of its faults are errors in compiling this file.

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use jishi_kernel::boxed;

/// Takes only a future that is boxed.
fn run<T>(future: BoxFuture<'_, T>) -> T {
    future.now_or_never().expect("it waits for nothing")
}

#[boxed]
async fn distance((from, to): (i64, i64), mut scale: i64) -> i64 {
    scale *= to - from;
    scale
}

struct Names(Vec<String>);

#[boxed]
impl Names {
    pub async fn add(&mut self, name: &str) {
        self.0.push(name.to_owned());
    }

    pub async fn find(&self, prefix: &str) -> Option<&str> {
        self.0.iter().map(String::as_str).find(|name| name.starts_with(prefix))
    }
}

#[boxed]
trait Counter: Send + Sync {
    async fn count(&self) -> usize;

    async fn is_empty(&self) -> bool {
        self.count().await == 0
    }
}

#[boxed]
impl Counter for Names {
    async fn count(&self) -> usize {
        self.0.len()
    }
}

#[test]
fn arguments_may_be_patterns() {
    assert_eq!(run(distance((2, 5), 10)), 30);
}

#[test]
fn nothing_happens_until_the_future_is_polled() {
    let mut names = Names(Vec::new());
    drop(names.add("dropped"));
    run(names.add("kept"));
    assert_eq!(names.0, ["kept"]);
}

#[test]
fn a_result_borrows_from_self_and_outlives_the_other_arguments() {
    let names = Names(vec!["tea".into(), "rice".into()]);
    let found = run(names.find(&String::from("r")));
    assert_eq!(found, Some("rice"));
}

#[test]
fn a_trait_works_as_dyn_with_its_default_methods() {
    let counters: [&dyn Counter; 2] = [&Names(Vec::new()), &Names(vec!["tea".into()])];
    assert_eq!(counters.map(|counter| run(counter.is_empty())), [true, false]);
}
