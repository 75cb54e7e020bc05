//! The undo and redo stacks of one map. A transaction that changes several open maps is in the history of each.

use std::collections::VecDeque;
use std::sync::Arc;

use super::Transaction;

/// The estimated memory above which the oldest transactions are dropped.
const MAX_HISTORY_BYTES: usize = 512 << 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum HistoryDirection {
    Undo,
    Redo,
}

/// Transactions in chronological order: first the applied ones, then the undone ones.
#[derive(Default)]
pub struct History {
    transactions: VecDeque<Arc<Transaction>>,
    applied_count: usize,
}

impl History {
    pub fn transactions(&self) -> &VecDeque<Arc<Transaction>> {
        &self.transactions
    }

    /// The number of transactions that can be undone.
    pub fn applied_count(&self) -> usize {
        self.applied_count
    }

    /// Returns the transaction that a step in `direction` applies to.
    pub fn get_next(&self, direction: HistoryDirection) -> Option<&Arc<Transaction>> {
        match direction {
            HistoryDirection::Undo => self.transactions.get(self.applied_count.checked_sub(1)?),
            HistoryDirection::Redo => self.transactions.get(self.applied_count),
        }
    }

    /// Appends an applied transaction, and drops the undone ones.
    pub(super) fn push(&mut self, transaction: Arc<Transaction>) {
        self.transactions.truncate(self.applied_count);
        self.transactions.push_back(transaction);
        let mut byte_count: usize = self.transactions.iter().map(|transaction| transaction.byte_count).sum();
        while byte_count > MAX_HISTORY_BYTES && self.transactions.len() > 1 {
            byte_count -= self.transactions.pop_front().map_or(0, |transaction| transaction.byte_count);
        }
        self.applied_count = self.transactions.len();
    }

    /// Moves `transaction` to the top of the other stack after it was undone or redone, possibly in another tab.
    /// Returns whether this history has it.
    pub(super) fn record_step(&mut self, transaction: &Arc<Transaction>, direction: HistoryDirection) -> bool {
        let Some(index) = self.transactions.iter().rposition(|other| Arc::ptr_eq(other, transaction)) else {
            return false;
        };
        self.transactions.remove(index);
        self.applied_count -= usize::from(index < self.applied_count);
        self.transactions.insert(self.applied_count, transaction.clone());
        self.applied_count += usize::from(direction == HistoryDirection::Redo);
        true
    }
}
