"""A tree in the disk: every node has its room, and every branch its sector."""

import numpy as np
import pytest

from kpe_core.geometry.fidelity import disk_distances
from kpe_core.geometry.trees import alike_in_turn, tree_layout


@pytest.mark.parametrize("count", [1, 2, 3, 200])
def test_nodes_keep_their_room_and_lie_beyond_their_parents_in_their_sectors(count):
    random = np.random.default_rng(count)
    parents = [-1, *(int(random.integers(node)) for node in range(1, count))]
    layout = tree_layout(parents, room=0.3, step=0.6)
    assert layout.disk[0] == pytest.approx([0, 0])
    assert (disk_distances(layout.disk, c=1) + np.eye(count)).min() > 0.6 - 1e-6
    for node, parent in list(enumerate(parents))[1:]:
        assert layout.distances[node] >= layout.distances[parent] + 0.6 - 1e-9
        assert abs(layout.angles[node] - layout.angles[parent]) + layout.spreads[node] < layout.spreads[parent] + 1e-9


def test_a_long_chain_stays_inside_the_disk():
    assert np.linalg.norm(tree_layout(range(-1, 300)).disk, axis=1).max() < 1


@pytest.mark.parametrize("parents", [[-1, -1], [-1, 2, 1], [0]])
def test_what_is_no_tree_is_refused(parents):
    with pytest.raises(ValueError, match="one root"):
        tree_layout(parents)


def test_points_on_a_line_are_put_in_its_order():
    assert alike_in_turn(np.array([[3.0], [0.0], [7.0], [1.0], [4.5]])) in ([1, 3, 0, 4, 2], [2, 4, 0, 3, 1])
