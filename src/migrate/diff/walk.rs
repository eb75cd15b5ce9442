//! Going through two streams of records side by side.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::sync::Mutex;

use foldhash::quality::FixedState;

use super::cursor::Cursor;
use super::report::{Example, Findings};
use super::show::Presenter;
use super::tally::Tally;
use super::{Options, Order};
use crate::Result;
use crate::parallel::lock;

/// How much of a record decides whether it is among the first to show.
const RANKED_BYTES: usize = 1024;

/// The comparison of one pair of parts, or of two whole outputs.
pub(super) struct Walk<'a> {
    pub sides: [Cursor; 2],
    pub presenter: &'a Presenter<'a>,
    /// The parts' names, to go before a record's number.
    pub place: String,
    /// With this walk's share of the threads and the memory.
    pub options: &'a Options,
    pub findings: Findings,
}

impl Walk<'_> {
    pub fn run(mut self) -> Result<Findings> {
        let mut tally = Tally::new(self.options.memory, &self.options.tmp_dir);
        match self.options.order {
            Order::Exact => self.in_order()?,
            Order::AnyValues => self.key_by_key(&mut tally)?,
            Order::Any => self.as_multisets(&mut tally, None)?,
        }
        self.findings.records = self.sides.map(|side| side.number);
        Ok(self.findings)
    }

    fn in_order(&mut self) -> Result<()> {
        loop {
            let [a, b] = &self.sides;
            if a.current() != b.current() {
                self.findings.keys_differ |= a.key() != b.key();
                let hash = |side: &Cursor| FixedState::default().hash_one(side.current());
                self.findings.hash_balance += hash(a);
                self.findings.hash_balance -= hash(b);
                self.report_pair();
            } else if a.current().is_none() {
                return Ok(());
            }
            self.sides.iter_mut().try_for_each(Cursor::advance)?;
        }
    }

    fn key_by_key(&mut self, tally: &mut Tally) -> Result<()> {
        let mut key = Vec::new();
        loop {
            match self.sides.each_ref().map(Cursor::key) {
                [None, None] => return Ok(()),
                [Some(a), Some(b)] if a == b => {
                    a.clone_into(&mut key);
                    self.as_multisets(tally, Some(&key))?;
                }
                _ => {
                    self.findings.keys_differ = true;
                    self.report_pair();
                    for side in &mut self.sides {
                        side.key().unwrap_or_default().clone_into(&mut key);
                        while side.key() == Some(&key) {
                            side.advance()?;
                        }
                    }
                }
            }
        }
    }

    /// Compares the run of records that have `key`, or else all that are left.
    fn as_multisets(&mut self, tally: &mut Tally, key: Option<&[u8]>) -> Result<()> {
        let first = self.sides.each_ref().map(|side| side.number);
        let mut tallied = false;
        loop {
            let [a, b] = self.sides.each_ref().map(|side| {
                side.current()
                    .filter(|_| key.is_none() || side.key() == key)
            });
            // Records that meet face to face cancel out with no counting.
            if a != b {
                tallied = true;
                a.map_or(Ok(()), |record| tally.add(record, 1))?;
                b.map_or(Ok(()), |record| tally.add(record, -1))?;
            } else if a.is_none() {
                break;
            }
            let used = [a.is_some(), b.is_some()];
            for (side, used) in self.sides.iter_mut().zip(used) {
                if used {
                    side.advance()?;
                }
            }
        }
        match tallied {
            true => self.report_surplus(tally, key.map(|_| first)),
            false => Ok(()),
        }
    }

    /// Reports the two current records as differing.
    fn report_pair(&mut self) {
        self.findings.differences += 1;
        if self.findings.examples.len() < self.options.shown {
            let [a, b] = &self.sides;
            let numbers = [(a, b), (b, a)].map(|(side, other)| match side.current() {
                Some(_) => side.number,
                None => other.number,
            });
            self.findings.examples.push(Example {
                heading: self.heading("", numbers),
                lines: self.presenter.pair([a.current(), b.current()]),
            });
        }
    }

    /// Reports what one side has more of, in the run of one key from records `first`, or in all.
    fn report_surplus(&mut self, tally: &mut Tally, first: Option<[u64; 2]>) -> Result<()> {
        let room = match self.findings.examples.len() < self.options.shown {
            true => self.options.shown,
            false => 0,
        };
        // The least records are shown, since the tally gives them in no set order.
        let found = Mutex::new(([0; 2], BTreeMap::<Vec<u8>, String>::new()));
        let presenter = self.presenter;
        tally.drain(self.options.threads, &|record, count| {
            let (surplus, least) = &mut *lock(&found);
            let side = usize::from(count < 0);
            surplus[side] += count.unsigned_abs();
            let rank = &record[..record.len().min(RANKED_BYTES)];
            if least.len() < room
                || least
                    .last_key_value()
                    .is_some_and(|(last, _)| rank < &last[..])
            {
                least.insert(
                    rank.to_vec(),
                    presenter.surplus(side, record, count.unsigned_abs()),
                );
                if least.len() > room {
                    least.pop_last();
                }
            }
        })?;
        let (surplus, least) = std::mem::take(&mut *lock(&found));
        if surplus == [0, 0] {
            return Ok(());
        }
        self.findings.differences += 1;
        self.findings.add_surplus(surplus);
        if room > 0 {
            self.findings.examples.push(Example {
                heading: match first {
                    Some(numbers) => self.heading("the values of the key at ", numbers),
                    None => "records that the other side lacks".into(),
                },
                lines: least.into_values().collect(),
            });
        }
        Ok(())
    }

    fn heading(&self, what: &str, [a, b]: [u64; 2]) -> String {
        match a == b {
            true => format!("{}{what}record {a}", self.place),
            false => format!("{}{what}record {a} of A and {b} of B", self.place),
        }
    }
}
