from django.urls import path

from reviews.pages import cells, columns, creating, review

REVIEW = "workspace/reviews/<review_id>"

urlpatterns = [
    path("workspace/projects/<project_id>/reviews", creating.reviews_tab, name="reviews"),
    path("workspace/projects/<project_id>/reviews/new", creating.new_review, name="new_review"),
    path(REVIEW, review.review_page, name="review"),
    path(f"{REVIEW}/card", review.card, name="review_card"),
    path(f"{REVIEW}/start", review.start, name="start_review"),
    path(f"{REVIEW}/stop", review.stop, name="stop_review"),
    path(f"{REVIEW}/rename", review.rename, name="rename_review"),
    path(f"{REVIEW}/delete", review.delete, name="delete_review"),
    path(f"{REVIEW}/columns", columns.add, name="add_column"),
    path(f"{REVIEW}/columns/<column_id>", columns.change, name="change_column"),
    path(f"{REVIEW}/columns/<column_id>/remove", columns.remove, name="remove_column"),
    path(f"{REVIEW}/columns/<column_id>/restore", columns.restore, name="restore_column"),
    path(f"{REVIEW}/cells/<document_id>/<column_id>", cells.cell, name="review_cell"),
]
