"""The two ways to make a bundle. Each loads slow libraries, so it is imported when it is used."""

from ..course.folder import Course
from ..grade.bundle import Bundle


def make_bundle(course: Course, week: str) -> Bundle:
    """From the source as it is now, whether or not it has been built or released."""
    course.require(week)
    if course.has_syllabus:
        from .lesson import bundle_of_lesson

        return bundle_of_lesson(course, week)
    from .assignment import bundle_of_assignment

    return bundle_of_assignment(course, week)
