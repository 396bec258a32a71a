use std::ops::{Index, Range};

/// Many short lists in one allocation, numbered from 0.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Lists<T = u32> {
    /// List `i` is `items[bounds[i]..bounds[i + 1]]`.
    bounds: Vec<u32>,
    items: Vec<T>,
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Self::with_capacity(0, 0)
    }
}

impl<T> Lists<T> {
    pub fn with_capacity(lists: usize, items: usize) -> Self {
        let mut bounds = Vec::with_capacity(lists + 1);
        bounds.push(0);
        Self { bounds, items: Vec::with_capacity(items) }
    }

    pub fn push(&mut self, list: impl IntoIterator<Item = T>) {
        self.items.extend(list);
        self.bounds.push(self.items.len() as u32);
    }

    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    /// The items of all lists, one list after another.
    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// The items of some adjoining lists.
    pub fn span(&self, lists: Range<usize>) -> &[T] {
        &self.items[self.bounds[lists.start] as usize..self.bounds[lists.end] as usize]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[T]> + Clone {
        self.bounds.windows(2).map(|ends| &self.items[ends[0] as usize..ends[1] as usize])
    }
}

impl<T: Copy + Default> Lists<T> {
    /// Pools the lists into `count` groups. `convert` sees each item with its list's group, and
    /// gives the new item and whether to keep it.
    ///
    /// It reads in order and writes at random, without a branch on the item: several times
    /// faster than gathering each group's lists.
    pub fn pooled(
        &self,
        group: &[u32],
        count: usize,
        convert: impl Fn(u32, T) -> (T, bool),
    ) -> Self {
        let mut bounds = vec![0; count + 1];
        self.iter().zip(group).for_each(|(list, &g)| bounds[g as usize + 1] += list.len() as u32);
        (0..count).for_each(|g| bounds[g + 1] += bounds[g]);
        let mut ends = bounds.clone();
        let mut items = vec![T::default(); self.items.len()];
        for (list, &g) in self.iter().zip(group) {
            let mut end = ends[g as usize] as usize;
            for &item in list {
                let (item, keep) = convert(g, item);
                items[end] = item;
                end += usize::from(keep);
            }
            ends[g as usize] = end as u32;
        }
        let mut kept = 0;
        for (start, &end) in bounds.iter_mut().zip(&ends) {
            let list = std::mem::replace(start, kept) as usize..end as usize;
            items.copy_within(list.clone(), kept as usize);
            kept += list.len() as u32;
        }
        items.truncate(kept as usize);
        Self { bounds, items }
    }
}

impl Lists {
    /// Sorts `(list, item)` pairs into `count` lists, keeping their order within each.
    pub fn grouped(count: usize, pairs: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        let mut bounds = vec![0; count + 1];
        pairs.clone().for_each(|(list, _)| bounds[list as usize + 1] += 1);
        // Each list's end begins at its start, and advances as the list fills.
        let mut total = 0;
        for end in &mut bounds[1..] {
            total += std::mem::replace(end, total);
        }
        let mut items = vec![0; total as usize];
        pairs.for_each(|(list, item)| {
            let end = &mut bounds[list as usize + 1];
            items[*end as usize] = item;
            *end += 1;
        });
        Self { bounds, items }
    }

    /// For each label below `count`, the positions that hold it, ascending.
    pub fn by_label(count: usize, labels: &[u32]) -> Self {
        Self::grouped(count, labels.iter().copied().zip(0..))
    }

    /// For each item below `count`, the lists that hold it, ascending.
    pub fn transposed(&self, count: usize) -> Self {
        let pairs = self.iter().zip(0..);
        Self::grouped(count, pairs.flat_map(|(list, i)| list.iter().map(move |&item| (item, i))))
    }

    /// Sorts every list and drops its repeats.
    pub fn into_sets(mut self) -> Self {
        let (mut start, mut kept) = (0, 0);
        for bound in &mut self.bounds[1..] {
            let (end, first) = (*bound as usize, kept);
            self.items[start..end].sort_unstable();
            for at in start..end {
                if kept == first || self.items[kept - 1] != self.items[at] {
                    self.items[kept] = self.items[at];
                    kept += 1;
                }
            }
            (start, *bound) = (end, kept as u32);
        }
        self.items.truncate(kept);
        self
    }
}

impl<T> Index<u32> for Lists<T> {
    type Output = [T];

    #[inline]
    fn index(&self, list: u32) -> &[T] {
        let list = list as usize;
        &self.items[self.bounds[list] as usize..self.bounds[list + 1] as usize]
    }
}

impl<T, L: IntoIterator<Item = T>> FromIterator<L> for Lists<T> {
    fn from_iter<I: IntoIterator<Item = L>>(lists: I) -> Self {
        let mut all = Self::default();
        lists.into_iter().for_each(|list| all.push(list));
        all
    }
}
