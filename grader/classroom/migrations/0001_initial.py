import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="AssignmentState",
            fields=[
                ("name", models.TextField(primary_key=True, serialize=False)),
                ("opened_at", models.DateTimeField(null=True)),
                ("released_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Attempt",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("assignment", models.TextField()),
                ("digest", models.TextField()),
                ("time", models.TextField(null=True)),
                ("late", models.BooleanField(default=False)),
                ("serial", models.BigIntegerField(default=0)),
                ("source", models.TextField()),
                ("origin", models.TextField(default="")),
                ("lms", models.JSONField(default=dict)),
                ("problem", models.JSONField(default=dict)),
                ("received_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="ClassState",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("seed", models.TextField()),
                ("secret_key", models.TextField()),
                ("address", models.TextField(default="")),
                ("course", models.JSONField(default=list)),
            ],
        ),
        migrations.CreateModel(
            name="StoredResult",
            fields=[
                (
                    "attempt",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="result",
                        serialize=False,
                        to="classroom.attempt",
                    ),
                ),
                ("graders", models.TextField()),
                ("summary", models.BinaryField()),
                ("whole", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="Notice",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("assignment", models.TextField()),
                ("path", models.TextField()),
                ("reason", models.JSONField()),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("assignment", "path"), name="one_notice")],
            },
        ),
        migrations.CreateModel(
            name="Person",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("student", models.TextField(unique=True)),
                ("name", models.TextField(default="")),
                ("section", models.TextField(default="")),
                ("is_staff", models.BooleanField(default=False)),
                ("listed", models.BooleanField(default=False)),
                ("roster", models.TextField(default="")),
                ("active", models.BooleanField(default=True)),
                ("key_hash", models.TextField(null=True, unique=True)),
                ("language", models.TextField(default="")),
                (
                    "merged_into",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="classroom.person",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Decision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("action", models.TextField()),
                ("made_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "attempt",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="decisions",
                        to="classroom.attempt",
                    ),
                ),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="classroom.person",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Comment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("assignment", models.TextField()),
                ("part", models.TextField()),
                ("text", models.TextField()),
                ("points", models.FloatField(default=0)),
                ("made_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "original",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="classroom.comment",
                    ),
                ),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="classroom.person",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Claim",
            fields=[
                ("browser", models.TextField(primary_key=True, serialize=False)),
                ("assignment", models.TextField()),
                ("part", models.TextField()),
                ("answer", models.TextField()),
                ("until", models.DateTimeField()),
                (
                    "marker",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="classroom.person"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="attempt",
            name="members",
            field=models.ManyToManyField(related_name="attempts", to="classroom.person"),
        ),
        migrations.CreateModel(
            name="Alias",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.TextField()),
                ("value", models.TextField()),
                ("assignment", models.TextField(default="")),
                (
                    "person",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="aliases",
                        to="classroom.person",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Revision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.TextField()),
                ("key", models.BigIntegerField()),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("kind", "key"), name="one_revision")],
            },
        ),
        migrations.CreateModel(
            name="Unassigned",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("assignment", models.TextField(db_index=True)),
                ("path", models.TextField()),
                ("digest", models.TextField()),
                ("facts", models.JSONField()),
                ("doubt", models.TextField()),
                ("reason", models.JSONField()),
                (
                    "attempt",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="classroom.attempt",
                    ),
                ),
                ("likely", models.ManyToManyField(related_name="+", to="classroom.person")),
            ],
        ),
        migrations.CreateModel(
            name="Mark",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("assignment", models.TextField()),
                ("part", models.TextField()),
                ("points", models.FloatField(null=True)),
                ("extra_credit", models.FloatField(default=0)),
                ("comment", models.TextField(default="")),
                ("comments", models.JSONField(default=list)),
                ("answer", models.TextField()),
                ("max_points", models.FloatField()),
                ("shared", models.BooleanField(default=False)),
                ("made_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "attempt",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="classroom.attempt",
                    ),
                ),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="classroom.person",
                    ),
                ),
                (
                    "person",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="marks",
                        to="classroom.person",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["answer"], name="marks_of_answer")],
            },
        ),
        migrations.CreateModel(
            name="Enrolment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("assignment", models.TextField()),
                ("group", models.TextField(default="")),
                ("team", models.TextField(default="")),
                ("scope", models.TextField(default="")),
                ("time", models.TextField(null=True)),
                ("lms", models.JSONField(default=dict)),
                (
                    "person",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="classroom.person"
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("person", "assignment"), name="one_enrolment")
                ],
            },
        ),
        migrations.CreateModel(
            name="Draft",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("assignment", models.TextField()),
                ("cell", models.TextField()),
                ("text", models.TextField()),
                ("replaced", models.TextField(default="")),
                ("saved_at", models.DateTimeField()),
                ("revision", models.TextField()),
                ("is_pending", models.BooleanField(default=False)),
                ("hand_in_at", models.DateTimeField(db_index=True, null=True)),
                (
                    "person",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="classroom.person"
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("person", "assignment", "cell"), name="one_draft")
                ],
            },
        ),
        migrations.CreateModel(
            name="SubmittedFolder",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("assignment", models.TextField()),
                ("name", models.TextField()),
                ("timestamp", models.BinaryField()),
                ("digest", models.TextField()),
                (
                    "attempt",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="classroom.attempt"
                    ),
                ),
                (
                    "person",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="classroom.person"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("assignment", "name"), name="one_folder")],
            },
        ),
    ]
