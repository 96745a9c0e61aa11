"""Scripts behind the figures in the docs. project.yml runs them; none is a public interface."""
