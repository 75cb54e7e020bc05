//! The input path to each archived state, and a size-limited cache of the states themselves.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::engine::{Actor, Input, Level, State, step};

/// The cached states may take about this much memory. Evicted ones are replayed from an ancestor.
const MAX_STATE_BYTES: usize = 80 << 20;

/// Every node with an id that is a multiple of this is evicted last, which keeps replays short.
const CHECKPOINT_INTERVAL: NodeId = 16;

/// An index into a [`SearchTree`].
pub type NodeId = u32;
/// An input and the number of ticks that it is held.
pub type Move = (Input, u32);

pub const ROOT: NodeId = 0;

struct CachedState {
    state: Box<State>,
    /// The value of `SearchTree::access_count` at the last use.
    last_access: u64,
}

/// A tree of moves from the start state, at 8 bytes per node.
pub struct SearchTree<'a> {
    level: &'a Level,
    start: &'a State,
    /// The parent of each node, and the index of the move that leads from there.
    nodes: Vec<(NodeId, u32)>,
    moves: IndexSet<Move, FxBuildHasher>,
    states: FxHashMap<NodeId, CachedState>,
    state_bytes: usize,
    access_count: u64,
}

fn estimate_state_bytes(state: &State) -> usize {
    /// The allowance for allocator headers and the table entry.
    const OVERHEAD_BYTES: usize = 128;
    let get_actor_bytes = |actor: &Actor| size_of::<Actor>() + size_of_val(&*actor.memory);
    size_of::<State>()
        + state.actors.iter().map(get_actor_bytes).sum::<usize>()
        + size_of_val(&*state.zone_memory)
        + OVERHEAD_BYTES
}

impl<'a> SearchTree<'a> {
    pub fn new(level: &'a Level, start: &'a State) -> Self {
        Self {
            level,
            start,
            nodes: vec![(ROOT, 0)],
            moves: IndexSet::default(),
            states: FxHashMap::default(),
            state_bytes: 0,
            access_count: 0,
        }
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// Appends `moves` below `parent`, and returns the last node.
    pub fn add_path(&mut self, mut parent: NodeId, moves: impl IntoIterator<Item = Move>) -> NodeId {
        for next_move in moves {
            self.nodes.push((parent, self.moves.insert_full(next_move).0 as u32));
            parent = self.nodes.len() as NodeId - 1;
        }
        parent
    }

    /// Returns the nearest ancestor of `node` that is the root or satisfies `is_origin`, and the inputs from there.
    fn trace_inputs(&self, mut node: NodeId, is_origin: impl Fn(NodeId) -> bool) -> (NodeId, Vec<Input>) {
        let mut inputs = Vec::new();
        while node != ROOT && !is_origin(node) {
            let (parent, move_index) = self.nodes[node as usize];
            let (input, tick_count) = self.moves[move_index as usize];
            inputs.extend(std::iter::repeat_n(input, tick_count as usize));
            node = parent;
        }
        inputs.reverse();
        (node, inputs)
    }

    /// Returns one input per tick, from the start to `node`.
    pub fn collect_inputs(&self, node: NodeId) -> Vec<Input> {
        self.trace_inputs(node, |_| false).1
    }

    /// Caches `state` as that of `node`, and evicts the least recently used half of the cache if it is full.
    pub fn cache_state(&mut self, node: NodeId, state: State) {
        if self.state_bytes > MAX_STATE_BYTES {
            let get_rank =
                |node: &NodeId, cached: &CachedState| (node.is_multiple_of(CHECKPOINT_INTERVAL), cached.last_access);
            let mut ranks: Vec<_> = self.states.iter().map(|(node, cached)| get_rank(node, cached)).collect();
            let median = *ranks.select_nth_unstable(self.states.len() / 2).1;
            self.states.retain(|node, cached| get_rank(node, cached) > median);
            self.state_bytes = self.states.values().map(|cached| estimate_state_bytes(&cached.state)).sum();
        }
        self.evict_state(node);
        self.access_count += 1;
        self.state_bytes += estimate_state_bytes(&state);
        self.states.insert(node, CachedState { state: Box::new(state), last_access: self.access_count });
    }

    pub fn evict_state(&mut self, node: NodeId) {
        if let Some(cached) = self.states.remove(&node) {
            self.state_bytes -= estimate_state_bytes(&cached.state);
        }
    }

    /// Returns the state at `node`. Ticks that must be replayed for it are added to `tick_count`.
    pub fn load_state(&mut self, node: NodeId, tick_count: &mut u64) -> &State {
        if !self.states.contains_key(&node) {
            let (origin, inputs) = self.trace_inputs(node, |ancestor| self.states.contains_key(&ancestor));
            let mut state = self.states.get(&origin).map_or(self.start, |cached| &cached.state).clone();
            *tick_count += inputs.len() as u64;
            for input in inputs {
                step(self.level, &mut state, input);
            }
            self.cache_state(node, state);
        }
        self.access_count += 1;
        let cached = self.states.get_mut(&node).expect("the state of `node` was cached above");
        cached.last_access = self.access_count;
        &cached.state
    }
}
