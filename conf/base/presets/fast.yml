# A CNN that reads single sentences for the KB's own entities. It downloads nothing.
{}
