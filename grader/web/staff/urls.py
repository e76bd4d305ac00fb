"""The routes under staff/."""

from django.urls import include, path

from grader.web.staff import (
    board,
    comments,
    downloads,
    exports,
    marking,
    people,
    progress,
    similar,
    students,
    uploads,
)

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
    path("students/<int:person>/extension", students.extend, name="extend"),
    path("students/<int:person>/decision", students.decide_on_attempt, name="decide"),
    path("attempts/<int:attempt>/", students.attempt, name="staff_attempt"),
    path("attempts/<int:attempt>/files/<int:number>", students.attempt_file, name="staff_file"),
    path("attempts/<int:attempt>/plots", students.draw_plots, name="draw_plots"),
    path("attempts/<int:attempt>/unassign", downloads.unassign, name="unassign"),
    path("downloads/", downloads.downloads, name="downloads"),
    path("downloads/take-in", downloads.take_in, name="take_in"),
    path("downloads/<int:file>", downloads.unassigned_file, name="unassigned_file"),
    path("downloads/<int:file>/assign", downloads.assign, name="assign"),
    path("similar/", similar.similar, name="similar"),
    path("export", exports.export, name="export"),
    path("reports/", exports.own_report, name="own_report"),
    path("reports/<file>", exports.report, name="report"),
    path("feedback/<student>/<path:file>", exports.feedback, name="staff_feedback"),
]

urlpatterns = [
    path("", board.home, name="staff"),
    path("people/", people.people, name="people"),
    path("people/keys", people.missing_keys, name="missing_keys"),
    path("people/<int:person>/key", people.new_key, name="new_key"),
    path("upload", uploads.receive_piece, name="upload"),
    path("exported/<name>", exports.exported, name="exported"),
    path("assignments/<assignment>/", include(of_assignment)),
]
