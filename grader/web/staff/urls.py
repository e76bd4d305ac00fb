"""The routes under staff/."""

from django.urls import include, path

from grader.web.staff import board, comments, marking, progress, students

of_assignment = [
    path("", board.board, name="board"),
    path("dates", board.dates, name="dates"),
    path("visibility", board.set_visibility, name="visibility"),
    path("marking/", progress.overview, name="marking"),
    path("marking/carry-over", progress.carry_over, name="carry_over"),
    path("marking/<part>/", progress.answers, name="answers"),
    path("marking/<part>/next", marking.next_answer, name="next_answer"),
    path("marking/<part>/comments", comments.save_comment, name="save_comment"),
    path("marking/<part>/<int:person>", marking.mark, name="mark"),
    path("students/<int:person>/", students.student, name="staff_student"),
    path("students/<int:person>/feedback", students.feedback, name="staff_feedback"),
    path("students/<int:person>/extension", students.extend, name="extend"),
    path("students/<int:person>/decision", students.decide_on_attempt, name="decide"),
    path("attempts/<int:attempt>/", students.attempt, name="staff_attempt"),
    path("attempts/<int:attempt>/files/<int:number>", students.attempt_file, name="staff_file"),
]

urlpatterns = [
    path("", board.home, name="staff"),
    path("assignments/<assignment>/", include(of_assignment)),
]
