"""For scrapyd-deploy, which runs `setup.py bdist_egg`. pyproject.toml describes the project."""

import compileall
import shutil
import sys
import tempfile
from pathlib import Path
from py_compile import PycInvalidationMode

from setuptools import setup
from setuptools.command.bdist_egg import bdist_egg
from setuptools.command.install_lib import install_lib


class BuildEgg(bdist_egg):
    def copy_metadata_to(self, target_dir):
        # The stock method leaves out metadata that was built outside the project's folder.
        shutil.copytree(self.egg_info, target_dir, dirs_exist_ok=True)


class InstallForEgg(install_lib):
    def install(self):
        files = super().install()
        # The package's copy is a link to this one, except in a checkout that has no links.
        shutil.copyfile("seeds.txt", Path(self.install_dir, "newscrawler", "seeds.txt"))
        return files

    def byte_compile(self, files):
        # Python ignores __pycache__ in a zip, and every worker would compile the project anew.
        compileall.compile_dir(
            self.install_dir,
            quiet=1,
            legacy=True,
            stripdir=self.install_dir,
            invalidation_mode=PycInvalidationMode.UNCHECKED_HASH,
        )


if "bdist_egg" in sys.argv:
    # Built elsewhere: files left in build/ would go into the next egg or wheel.
    with tempfile.TemporaryDirectory() as folder:
        places = {"build": {"build_base": folder}, "egg_info": {"egg_base": folder}}
        setup(cmdclass={"bdist_egg": BuildEgg, "install_lib": InstallForEgg}, options=places)
else:
    setup()
