//! How the addresses of one layer share what a fetch may bring.

use foldhash::HashSet;

use super::keys::Place;
use super::query::Activity;

/// The most transactions that each address can have if all of them get `room` together.
pub fn fair_share(counts: &[u64], room: u64) -> u64 {
    let mut counts = counts.to_vec();
    counts.sort_unstable();
    let mut left = room;
    for (served, &count) in counts.iter().enumerate() {
        let share = left / (counts.len() - served) as u64;
        if count > share {
            return share;
        }
        left -= count;
    }
    room
}

/// The places that are not `held` yet: the newest `least` of every address, and then one more of
/// each in turn while `coins` last.
pub fn choose(
    activities: &[Activity],
    held: &HashSet<Place>,
    least: usize,
    coins: u64,
) -> HashSet<Place> {
    let mut chosen = HashSet::default();
    let mut spent = 0;
    let mut queues: Vec<_> = activities.iter().map(|(.., newest)| newest.iter()).collect();
    for turn in 0.. {
        queues.retain_mut(|queue| match queue.next() {
            Some(_) if turn >= least && spent >= coins => false,
            Some(&(place, size)) => {
                if !held.contains(&place) && chosen.insert(place) {
                    spent += u64::from(size);
                }
                true
            }
            None => false,
        });
        if queues.is_empty() {
            break;
        }
    }
    chosen
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_histories_leave_their_room_to_large_ones() {
        assert_eq!(fair_share(&[1000, 5, 1000, 15], 100), 40);
        assert_eq!(fair_share(&[5, 90], 100), 100);
    }

    #[test]
    fn a_hub_cannot_crowd_out_its_neighbour_and_a_second_fetch_goes_on() {
        let hub = (1, 900, (100..1000).rev().map(|place| (place, 10)).collect());
        let activities = [hub, (2, 2, vec![(7, 10), (3, 10)])];
        let first = choose(&activities, &HashSet::default(), 1, 50);
        assert_eq!(first, [999, 998, 997, 7, 3].into_iter().collect());
        assert_eq!(choose(&activities, &first, 1, 20), [996, 995].into_iter().collect());
        assert_eq!(choose(&activities, &HashSet::default(), 30, 0).len(), 32);
    }
}
