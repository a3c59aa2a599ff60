from django.db import models

from conversations.models import MAX_TITLE_CHARS, Thread
from core.ids import new_id

TITLE_PASSAGE, FIRST_PASSAGE = 0, 1


class IndexedChat(models.Model):
    """What the search index holds of a thread. Its id is the file_id of the thread's posting blocks."""

    id = models.CharField(primary_key=True, max_length=32, default=new_id, editable=False)
    thread = models.OneToOneField(Thread, models.CASCADE, related_name="indexed")
    # A thread whose title or last_seq differs from these has to be indexed further.
    title = models.CharField(max_length=MAX_TITLE_CHARS, blank=True)
    through_seq = models.PositiveIntegerField(default=0)
    language = models.CharField(max_length=16, blank=True)
    passage_count = models.PositiveIntegerField(default=FIRST_PASSAGE)
    # The last batch is rewritten until it is full. Otherwise every turn would add blocks for a search to read.
    open_batch_after_seq = models.PositiveIntegerField(default=0)
    open_batch_first_passage = models.PositiveIntegerField(default=FIRST_PASSAGE)

    def __str__(self) -> str:
        return self.title


class ChatPassage(models.Model):
    """The position of an indexed passage in its message. The text is not copied."""

    chat = models.ForeignKey(IndexedChat, models.CASCADE, db_index=False, related_name="passages")
    number = models.PositiveIntegerField()
    seq = models.PositiveIntegerField()
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["chat", "number"], name="one_chat_passage_a_number")]

    def __str__(self) -> str:
        return f"Passage {self.number} of {self.chat_id}"
