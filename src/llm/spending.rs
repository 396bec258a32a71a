use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::dollars;

/// What this run has spent or set aside, in US dollars. Clones share it.
#[derive(Debug, Clone, Default)]
pub struct Spending(Arc<Mutex<f64>>);

#[derive(Debug, Clone, Copy, PartialEq, thiserror::Error)]
#[error(
    "it could cost {}, and {} is left of ask.spending_cap ({})",
    dollars(*.most), dollars(*.left), dollars(*.cap)
)]
pub struct OverCap {
    most: f64,
    left: f64,
    cap: f64,
}

impl Spending {
    pub fn total(&self) -> f64 {
        *self.lock()
    }

    /// Sets aside the most that a request can cost, so that requests side by side keep the cap too.
    pub(super) fn reserve(&self, most: f64, cap: f64) -> Result<(), OverCap> {
        let mut total = self.lock();
        let left = (cap - *total).max(0.0);
        if most > left {
            return Err(OverCap { most, left, cap });
        }
        *total += most;
        Ok(())
    }

    pub(super) fn settle(&self, reserved: f64, cost: f64) {
        *self.lock() += cost - reserved;
    }

    fn lock(&self) -> MutexGuard<'_, f64> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn requests_in_flight_count_against_the_cap_until_they_are_settled() {
        let spending = Spending::default();
        spending.reserve(0.75, 1.0).unwrap();
        let refusal = spending.reserve(0.5, 1.0).unwrap_err().to_string();
        assert_eq!(refusal, "it could cost $0.50, and $0.25 is left of ask.spending_cap ($1.00)");
        spending.settle(0.75, 0.25);
        spending.reserve(0.5, 1.0).unwrap();
        assert_eq!(spending.total(), 0.75);
    }
}
