"""The lessons' words, and what each of them shows."""

from collections.abc import Callable
from dataclasses import dataclass

from kpe_core.ui.disk.component import show_script
from kpe_core.ui.learn import own_tree, steps, trees, twins


@dataclass(frozen=True, kw_only=True)
class Lesson:
    """`name` is for the list of lessons. The `idea` comes before the picture, and the `question` after it."""

    name: str
    idea: str
    show: Callable[[], object]
    question: str
    answer: str


LESSONS = (
    Lesson(
        name="Distance",
        idea="The whole infinite hyperbolic plane fits in this disk, because **lengths shrink on the screen toward the "
        "rim**. A shortest path, a *geodesic*, bends inward, where the going is cheap.",
        show=lambda: show_script("lessons/distance.js", key="distance"),
        question="With c = 1, how large can you make the triangle's area?",
        answer="Never as large as π. The area is π minus the sum of the angles, and the angles shrink toward 0 as the "
        "corners near the rim, while the sides grow without limit. So large triangles are thin, and look like three "
        "branches that meet: the first hint that this space resembles a tree.",
    ),
    Lesson(
        name="Addition",
        idea="Ordinary addition would leave the disk. **Möbius addition** stays inside, but order matters. The "
        "**exponential map** takes flat vectors into the disk, and the **logarithmic map** takes them back.",
        show=lambda: show_script("lessons/addition.js", key="addition"),
        question="Where must x and y lie for x ⊕ y to equal y ⊕ x?",
        answer="On one line through the centre. Along that line both walks follow the same geodesic, and distances "
        "simply add. Anywhere else the two sums differ by a rotation, which curvature gives a traveller on the way. "
        "It is why a picture that you drag round in a loop comes back turned.",
    ),
    Lesson(
        name="Averages",
        idea="The mean of the coordinates depends on where you stand. The **Einstein midpoint** does not: it goes to "
        "Klein's model, where geodesics are straight, and weighs each point by its Lorentz factor γ.",
        show=lambda: show_script("lessons/averages.js", key="averages"),
        question="Drag D to the rim. Why should it come to outweigh the other three together?",
        answer="Because it is much farther away than it looks. γ is the cosh of a point's distance from the centre, so "
        "it grows exponentially, and makes up for coordinates that hardly change near the rim. A far point pulls an "
        "ordinary mean in the plane too; here it is the Euclidean mean of the coordinates that underrates it.",
    ),
    Lesson(
        name="Trees",
        idea="A tree's nodes multiply with depth. A flat circle grows only as 2π r, but a hyperbolic one as 2π sinh r: "
        "**there is room for every branch**. Here one hierarchy is trained in both, by the same rule.",
        show=trees.show,
        question="Slide the edge length down to 0.1. What happens to the disk's advantage, and why?",
        answer="It all but vanishes. A small patch of any smooth space is nearly flat, so a short-edged tree never "
        "reaches the room that the disk has to offer. The plane has no scale of its own, and the edge length changes "
        "little there. In the disk, longer edges act just as a stronger curvature does.",
    ),
    Lesson(
        name="HyperMatch",
        idea="HyperMatch puts a document and each of its phrases in a ball of many dimensions, and **ranks the phrases "
        "by how near they are**. Follow your own text through it.",
        show=steps.show,
        question="In step 3, stretch the vectors 8 times. Why would that be a bad model?",
        answer="tanh saturates, so the points land on the rim, where rounding makes all their distances alike and the "
        "gradient vanishes. The distance then says nothing, and the linear layer has to do all the ranking. So "
        "the models here shrink their vectors by 2 / √dₕ, an eighth for 256 dimensions, before the map.",
    ),
    Lesson(
        name="Training",
        idea="This HyperMatch head has only **two dimensions, so the disk is the model** and no projection. Its loss "
        "wants each keyphrase nearer to the document than each other phrase, by a margin.",
        show=twins.show,
        question="Does the hyperbolic head beat its Euclidean twin?",
        answer="Compare their held-out F1, not the training F1: both heads learn their training documents far better "
        "than new ones. On ten documents a single phrase moves F1@5 by nearly 2 points, so a gap of a few points is "
        "noise. Ranking by the distance to one point needs little of the room that a tree needs: expect no winner.",
    ),
    Lesson(
        name="Your tree",
        idea="A model puts each of your terms under a broader one, or finds your collection's themes. That tree is "
        "then drawn twice, each time with **as little distortion as can be found**. Which space has the room?",
        show=own_tree.show,
        question="The model of terms has a Euclidean twin that finds broader terms about as well. Why does the plane "
        "lose here?",
        answer="The models have 384 dimensions, which is room enough in either geometry. A picture has two. In the "
        "plane, all the nodes that are three edges from the root must share a circle of length 2π × 3 edges, so "
        "strangers are pressed together, whatever the scale. In the disk that circle grows exponentially with the "
        "edge length, and a shortest path between two branches bends in toward their common ancestor, as in the tree.",
    ),
)
